#include "converters/formats/perf_annotate/weights.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/perf/names.h"
#include "converters/common/values/apportion.h"
#include "converters/model/builder.h"
#include "converters/model/units.h"

namespace profconv::perf_annotate {
namespace {

constexpr double kPpmPerPercent = 10'000;
constexpr double kLargestExactCount = 9e15;

// What all functions of one event have in common.
struct Event {
  int type = 0;
  size_t rows = 0;
  size_t functions = 0;
  double percent = 0;
  double samples = 0;
  bool counted = true;  // The title of each function has its number of samples.
  bool global = true;
  bool is_leader = true;  // Of its group, if it has one. A title counts the leader's samples.

  // perf 6.1 says "global" above local percentages, so the sum decides.
  bool is_global() const { return global && percent <= 100 + SlackOf(rows); }
};

std::string EventName(const Annotated& function, size_t member) {
  if (function.title.events.size() == function.sums.size()) return function.title.events[member];
  return function.sums.size() == 1 ? "" : absl::StrCat("event ", member + 1);
}

class Weigher {
 public:
  Weigher(const std::vector<Annotated>& functions, const ReadContext& context)
      : functions_(functions),
        column_(functions.front().title.column),
        diagnostics_(context.diagnostics),
        claims_(context.claims),
        builder_(context.NewBuilder()) {}

  absl::StatusOr<Profile> Run() && {
    RETURN_IF_ERROR(FindEvents());
    AddTypes();
    for (const Annotated& function : functions_) {
      for (size_t member = 0; member < function.sums.size(); ++member) {
        const Event& event = events_[EventName(function, member)];
        if (column_ == Column::kPercent) {
          AddPercentages(function, member, event);
        } else {
          AddCounts(function, member, event);
        }
      }
    }
    for (const std::string& name : order_) FinishEvent(events_[name]);
    return std::move(builder_).Finish();
  }

 private:
  absl::Status FindEvents() {
    for (const Annotated& function : functions_) {
      const int64_t line = function.rows.front().line;
      for (size_t member = 0; member < function.sums.size(); ++member) {
        const auto [it, added] = events_.try_emplace(EventName(function, member));
        if (added) order_.push_back(it->first);
        if (order_.size() > kMaxEvents) return InputError(line, "there are too many events");
        if (function.sums[member] > kLargestExactCount)
          return InputError(line, "a value is too large");
        Event& event = it->second;
        event.rows += function.rows.size();
        ++event.functions;
        event.percent += function.sums[member];
        event.samples += static_cast<double>(function.title.samples.value_or(0));
        event.counted &= function.title.samples > 0;
        event.is_leader &= member == 0;
        event.global &= function.title.global;
      }
    }
    return absl::OkStatus();
  }

  // The first event goes last, as the default.
  void AddTypes() {
    const bool alone = order_.size() == 1;
    if (alone && column_ == Column::kPercent && events_[order_[0]].counted)
      samples_type_ = builder_.AddSampleType("samples", "count", ir::SampleType::ESTIMATED);
    for (size_t i = 1; i <= order_.size(); ++i) {
      const std::string& event = order_[i % order_.size()];
      const auto name = [&](absl::string_view plain) {
        return alone || event.empty() ? plain : event;
      };
      int& type = events_[event].type;
      if (column_ == Column::kPercent) {
        type = builder_.AddSampleType(name("share"), kShareUnit, ir::SampleType::ESTIMATED);
      } else if (column_ == Column::kSamples) {
        type = builder_.AddSampleType(name("samples"), "count");
      } else {
        type = builder_.AddSampleType(event.empty() ? "period" : event, perf::UnitOfEvent(event));
      }
      builder_.metadata().set_default_sample_type(builder_.sample_type(type).name());
    }
  }

  void AddCounts(const Annotated& function, size_t member, const Event& event) {
    for (const Row& row : function.rows) {
      if (row.values[member] > 0)
        builder_.Add(SampleOf(function, row), event.type, std::llround(row.values[member]));
    }
    if (column_ != Column::kSamples || member > 0) return;
    const int64_t rest = function.title.samples.value_or(0) - std::llround(function.sums[member]);
    if (rest > 0) builder_.Add(HiddenIn(function), event.type, rest);
  }

  void AddPercentages(const Annotated& function, size_t member, const Event& event) {
    const double sum = function.sums[member];
    const double slack = SlackOf(function.rows.size());
    if (sum > 100 + slack) {
      diagnostics_.Report(Code::kOverlap, "a function's percentages add up to more than 100",
                          function.rows.front().line, function.title.function);
    }
    std::vector<double> shares;
    std::vector<SampleId> samples;
    for (const Row& row : function.rows) {
      shares.push_back(row.values[member]);
      samples.push_back(SampleOf(function, row));
    }
    if (!event.is_global() && sum > 0 && sum < 100 - slack) {
      shares.push_back(100 - sum);
      samples.push_back(HiddenIn(function));
    }
    const int64_t count = function.title.samples.value_or(0);
    const double part =
        event.counted && !event.is_global() ? static_cast<double>(count) / event.samples : 1;
    for (size_t i = 0; i < shares.size(); ++i) {
      const double ppm = std::min(shares[i] * kPpmPerPercent * part, kLargestExactCount);
      builder_.Add(samples[i], event.type, std::llround(ppm));
    }
    if (!samples_type_.has_value()) return;
    const std::vector<int64_t> counts = Apportion(count, shares);
    for (size_t i = 0; i < counts.size(); ++i) builder_.Add(samples[i], *samples_type_, counts[i]);
  }

  void FinishEvent(const Event& event) {
    const int64_t line = functions_.front().rows.front().line;
    if (column_ == Column::kSamples && event.counted && event.is_leader) {
      claims_.push_back({.type = std::string(builder_.profile().type_name(event.type)),
                         .value = event.samples,
                         .source = "the count in the titles",
                         .line = line});
    }
    if (column_ != Column::kPercent) return;
    if (event.is_global()) {
      if (event.percent >= 100 - SlackOf(event.rows)) return;
      diagnostics_.Report(Code::kHiddenWeight, "the other functions are [not shown]", line);
      builder_.Add(builder_.Sample(builder_.Push(0, builder_.InternFrame({.name = kNotShown}))),
                   event.type, std::llround((100 - event.percent) * kPpmPerPercent));
    } else if (event.functions > 1 && !event.counted) {
      diagnostics_.Report(
          Code::kOverlap,
          "with no sample counts, functions cannot be compared: each keeps its own 100%", line);
    } else if (event.functions > 1 && functions_.front().sums.size() > 1) {
      diagnostics_.Report(Code::kEstimated,
                          "all events of the group are weighted by the samples of the first", line);
    }
  }

  StackId StackOf(const Annotated& function, uint64_t address, const Source& source) {
    const Title& title = function.title;
    Frame frame{title.function, title.binary, address, source.file, source.line, ir::FILE_OF_LINE};
    if (title.function == kUnknown) frame.marks |= ir::UNRESOLVED;
    if (perf::IsKernel(title.binary, function.rows.front().address.value_or(0)))
      frame.marks |= ir::KERNEL;
    return builder_.Push(0, builder_.InternFrame(frame));
  }

  SampleId SampleOf(const Annotated& function, const Row& row) {
    const LabelSetId labels = builder_.InternTextLabels({{"instruction", row.instruction}});
    return builder_.Sample(StackOf(function, row.address.value_or(0), row.source), labels);
  }

  SampleId HiddenIn(const Annotated& function) {
    diagnostics_.Report(Code::kHiddenWeight,
                        "instructions that the text leaves out are [not shown]",
                        function.rows.front().line, function.title.function);
    const StackId caller = StackOf(function, 0, {});
    return builder_.Sample(builder_.Push(caller, builder_.InternFrame({.name = kNotShown})));
  }

  const std::vector<Annotated>& functions_;
  const Column column_;
  Diagnostics& diagnostics_;
  Claims& claims_;
  ProfileBuilder builder_;
  std::map<std::string, Event> events_;
  std::vector<std::string> order_;
  std::optional<int> samples_type_;
};

}  // namespace

absl::StatusOr<Profile> Weigh(const std::vector<Annotated>& functions, const ReadContext& context) {
  return Weigher(functions, context).Run();
}

}  // namespace profconv::perf_annotate
