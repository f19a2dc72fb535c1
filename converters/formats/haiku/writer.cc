#include "converters/formats/haiku/writer.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/common/values/apportion.h"
#include "converters/model/units.h"
#include "converters/text/repair/paste_repair.h"
#include "converters/text/words.h"

namespace profconv::haiku {
namespace {

constexpr int64_t kNanosPerMicro = 1000;
constexpr absl::string_view kTableRule =
    "  ------------------------------------------------------------------------------\n";

// The weights of one thread, first in the profile's unit and then in ticks.
struct ThreadTable {
  using Key = std::pair<std::string, std::string>;  // An image and a function, as they are written.

  std::string title;
  std::map<Key, int64_t> weights;
};

// How weights become ticks.
struct Tick {
  int64_t weight = 1;
  int64_t microseconds = 1;
};

std::string Escaped(absl::string_view name, Diagnostics& diagnostics) {
  std::string text = EscapeForLineEnd(name);
  if (text != name)
    diagnostics.Report(Code::kChangedName, "escaped markup or a control character in a name", 0,
                       name);
  return text;
}

std::string TitleOf(const Profile& profile, LabelSetId labels, Diagnostics& diagnostics) {
  const std::string comm = profile.LabelText(labels, kCommLabel);
  const std::string id = profile.LabelText(labels, kTidLabel);
  if (comm.empty() && id.empty()) return "summary \"all\" (1)";
  return absl::StrCat("thread \"", Escaped(comm, diagnostics), "\" (", IsDigits(id) ? id : "0",
                      ")");
}

// A row needs a name, and cannot keep the blanks around it.
std::string RowName(absl::string_view name, Diagnostics& diagnostics) {
  const absl::string_view trimmed = Trim(name);
  if (trimmed != name)
    diagnostics.Report(Code::kChangedName, "removed the blanks around a name", 0, name);
  return Escaped(trimmed.empty() ? kUnknown : trimmed, diagnostics);
}

// The threads are in the order of their first samples.
std::vector<ThreadTable> SumByThread(const Profile& profile, Diagnostics& diagnostics) {
  std::vector<ThreadTable> threads;
  std::map<std::string, size_t> by_title;
  std::vector<std::optional<size_t>> by_labels(profile.label_set_count());
  std::vector<std::optional<ThreadTable::Key>> keys(profile.location_count());
  keys[0] = {std::string(kUnknown), std::string(kUnknown)};
  const int type = profile.default_type();
  bool has_callers = false;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    if (profile.value(sample, type) == 0) continue;
    std::optional<size_t>& thread = by_labels[profile.labels_of(sample)];
    if (!thread.has_value()) {
      const auto [it, added] = by_title.try_emplace(
          TitleOf(profile, profile.labels_of(sample), diagnostics), threads.size());
      if (added) threads.push_back({it->first});
      thread = it->second;
    }
    const StackId stack = profile.stack_of(sample);
    const LocationId leaf = profile.leaf(stack);
    if (!keys[leaf].has_value())
      keys[leaf] = {RowName(profile.BinaryOf(leaf), diagnostics),
                    RowName(profile.FrameName(leaf), diagnostics)};
    threads[*thread].weights[*keys[leaf]] += profile.value(sample, type);
    has_callers |= profile.parent(stack) != 0;
  }
  if (has_callers) {
    diagnostics.Report(Code::kNotExpressed,
                       "haiku has no call stacks: each function has only its self weight");
  }
  return threads;
}

// The time that each sample stands for, if it is the same whole number of microseconds for all.
std::optional<int64_t> NanosPerSample(const Profile& profile) {
  const int counts = profile.FindType("samples");
  const int type = profile.default_type();
  if (counts < 0 || profile.Total(counts) <= 0) return std::nullopt;
  const int64_t nanos = profile.Total(type) / profile.Total(counts);
  if (nanos == 0 || nanos % kNanosPerMicro != 0) return std::nullopt;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    if (profile.value(sample, type) % nanos != 0) return std::nullopt;
  }
  return nanos;
}

Tick ChooseTick(const Profile& profile, Diagnostics& diagnostics) {
  const int type = profile.default_type();
  const absl::string_view unit = profile.type_unit(type);
  if (profile.type(type).decimals() == 0) {
    const UnitSize size = SizeOfUnit(unit);
    const int64_t microseconds = size.size / kNanosPerMicro;
    if (size.is_time() && microseconds > 0 && profile.Total(type) <= INT64_MAX / size.size)
      return {1, microseconds};
    if (unit == "nanoseconds") {
      const int64_t nanos = NanosPerSample(profile).value_or(kNanosPerMicro);
      return {nanos, nanos / kNanosPerMicro};
    }
    const ir::Metadata& metadata = profile.metadata();
    const int64_t period = metadata.period();
    const bool counts_ticks =
        profile.type_name(type) == "samples" || profile.type_name(type) == "inclusive";
    if (counts_ticks && profile.string(metadata.period_unit()) == "nanoseconds" && period > 0 &&
        period % kNanosPerMicro == 0 && profile.Total(type) <= INT64_MAX / period) {
      return {1, period / kNanosPerMicro};
    }
  }
  diagnostics.Report(Code::kNotExpressed, absl::StrCat("haiku has only hits and times: ",
                                                       Quoted(profile.type_name(type)),
                                                       " is written as hits, with ticks of 0 us"));
  return {.microseconds = 0};
}

// Turns the weights into ticks, rounded so that the total is right to one tick.
void CountTicks(const Tick& tick, int64_t total, std::vector<ThreadTable>& threads,
                Diagnostics& diagnostics) {
  std::vector<double> shares;
  bool whole = true;
  for (const ThreadTable& thread : threads) {
    for (const auto& [key, weight] : thread.weights) {
      shares.push_back(static_cast<double>(weight));
      whole &= weight % tick.weight == 0;
    }
  }
  std::vector<int64_t> rounded;
  if (!whole) {
    diagnostics.Report(Code::kRounded, "rounded times to microseconds");
    const bool up = total % tick.weight * 2 >= tick.weight;
    rounded = Apportion(total / tick.weight + (up ? 1 : 0), shares);
  }
  size_t row = 0;
  for (ThreadTable& thread : threads) {
    for (auto& [key, weight] : thread.weights)
      weight = whole ? weight / tick.weight : rounded[row++];
    std::erase_if(thread.weights, [](const auto& entry) { return entry.second == 0; });
  }
  std::erase_if(threads, [](const ThreadTable& thread) { return thread.weights.empty(); });
}

// One thread's ticks, sorted into the parts of a block.
class BlockWriter {
 public:
  BlockWriter(const ThreadTable& thread, int64_t interval, bool inclusive)
      : title_(thread.title), interval_(interval), inclusive_(inclusive) {
    for (const auto& [key, hits] : thread.weights) {
      const auto& [image, function] = key;
      sum_ += hits;
      // Inclusive hits overlap, so the largest stands for the total.
      total_ = inclusive ? std::max(total_, hits) : sum_;
      if (image == kUnknown && function == kUnknown) {
        unknown_ = hits;
        continue;
      }
      if (images_.empty() || images_.back().name != image) images_.push_back({image});
      images_.back().hits += hits;
      if (function == kUnknown && !inclusive) {
        images_.back().unknown = hits;
      } else {
        functions_.push_back({function, hits, images_.size()});
      }
    }
    std::stable_sort(functions_.begin(), functions_.end(),
                     [](const Row& a, const Row& b) { return a.hits > b.hits; });
  }

  void Write(int64_t dropped, Output& out) const {
    out.Write("\nprofiling results for ", title_, ":\n  tick interval:  ", interval_,
              " us\n  total ticks:    ", total_, " (", total_ * interval_, " us)\n");
    out.Write("  unknown ticks:  ", Counter(unknown_), "  dropped ticks:  ", Counter(dropped));
    if (inclusive_) out.Write(absl::StrFormat("  samples/tick:   %.1f\n", Percent(sum_) / 100));
    if (!images_.empty()) out.Write("\n        hits     unknown    image\n", kTableRule);
    for (size_t i = 0; i < images_.size(); ++i) {
      out.Write(absl::StrFormat("  %10d  %10d  %7d ", images_[i].hits, images_[i].unknown, i + 1),
                images_[i].name, "\n");
    }
    if (functions_.empty()) return out.Write("  no functions were hit\n");
    out.Write("\n        hits       in us    in %   image  function\n", kTableRule);
    for (const Row& row : functions_) {
      out.Write(absl::StrFormat("  %10d  %10d  %6.2f  %6d  ", row.hits, row.hits * interval_,
                                Percent(row.hits), row.image),
                row.name, "\n");
    }
  }

 private:
  struct Image {
    absl::string_view name;
    int64_t hits = 0;
    int64_t unknown = 0;
  };
  struct Row {
    absl::string_view name;
    int64_t hits;
    size_t image;  // From 1.
  };

  double Percent(int64_t hits) const {
    return 100 * static_cast<double>(hits) / static_cast<double>(total_);
  }
  std::string Counter(int64_t ticks) const {
    return absl::StrFormat("%d (%d us, %6.2f%%)\n", ticks, absl::int128(ticks) * interval_,
                           Percent(ticks));
  }

  absl::string_view title_;
  int64_t interval_;
  bool inclusive_;
  int64_t sum_ = 0;
  int64_t total_ = 0;
  int64_t unknown_ = 0;
  std::vector<Image> images_;
  std::vector<Row> functions_;
};

int64_t DroppedTicks(const Profile& profile) {
  for (const ir::DeclaredCount& count : profile.metadata().declared()) {
    if (profile.string(count.name()) == "dropped") return std::max<int64_t>(count.count(), 0);
  }
  return 0;
}

}  // namespace

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  Diagnostics& diagnostics = context.diagnostics;
  const int type = profile.default_type();
  if (profile.Total(type) == 0) return AllZeroError(profile);
  std::vector<ThreadTable> threads = SumByThread(profile, diagnostics);
  const Tick tick = ChooseTick(profile, diagnostics);
  CountTicks(tick, profile.Total(type), threads, diagnostics);
  if (threads.empty()) return NoSamplesError(0, "nothing to write: the total is less than 1 us");

  const bool inclusive = profile.type(type).accuracy() == ir::SampleType::INCLUSIVE;
  if (inclusive) {
    diagnostics.Report(Code::kEstimated,
                       "inclusive hits have no sum: a thread's largest stands for its total");
  }
  int64_t dropped =
      DroppedTicks(profile);  // Known only for the whole profile, so the first thread gets it.
  for (const ThreadTable& thread : threads)
    BlockWriter(thread, tick.microseconds, inclusive).Write(std::exchange(dropped, 0), out);
  return absl::OkStatus();
}

}  // namespace profconv::haiku
