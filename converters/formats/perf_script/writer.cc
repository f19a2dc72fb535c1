#include "converters/formats/perf_script/writer.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"
#include "absl/types/span.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/common/perf/names.h"
#include "converters/formats/perf_script/spelling.h"
#include "converters/model/intern/pair_index.h"
#include "converters/model/meaning.h"
#include "converters/model/name_tree.h"
#include "converters/model/threads.h"
#include "converters/text/numbers.h"

namespace profconv::perf_script {
namespace {

// Whether each row is one sample, so that the records count them without an event for it.
bool RowsAreSamples(const Profile& profile, int counts) {
  if (!profile.ordered() || profile.type_count() != 2) return false;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    if (profile.value(sample, counts) != 1 || profile.value(sample, 1 - counts) == 0) return false;
  }
  return true;
}

// The default type goes first, since readers take the first event.
std::vector<int> TypesToWrite(const Profile& profile, Diagnostics& diagnostics) {
  std::vector<int> types = {profile.default_type()};
  for (int type = 0; type < profile.type_count(); ++type) {
    if (type == types.front()) continue;
    if (profile.type_name(type) == "samples" && RowsAreSamples(profile, type)) continue;
    if (!profile.HasNegativeValues(type)) {
      types.push_back(type);
    } else {
      diagnostics.Report(Code::kNotExpressed, "left out a sample type with negative weights", 0,
                         profile.type_name(type));
    }
  }
  return types;
}

class RecordWriter {
 public:
  RecordWriter(const Profile& profile, Output& out, Diagnostics& diagnostics)
      : profile_(profile),
        out_(out),
        tree_(profile, [&](LocationId id) { return SpellFrame(profile, id, diagnostics); }),
        events_(SpellEvents(profile)) {
    absl::flat_hash_map<std::string, uint32_t> known;
    for (LabelSetId labels = 0; labels < profile.label_set_count(); ++labels) {
      const auto [it, added] =
          known.try_emplace(SpellOrigin(profile, labels, diagnostics), origins_.size());
      if (added) origins_.push_back(it->first);
      origin_of_.push_back(it->second);
    }
  }

  const std::string& event(int type) const { return events_[type]; }

  void WriteWithRealTimes(const std::vector<int>& types) {
    const auto& times = profile_.data().samples().time();
    nanoseconds_ = std::any_of(times.begin(), times.end(), [](int64_t t) { return t % 1000 != 0; });
    // speedscope gives up where time goes back.
    const std::vector<SampleId> samples = SamplesInTimeOrder(profile_);
    const auto write_all = [&](absl::Span<const int> some) {
      for (size_t i = 0; i < samples.size() && out_.ok(); ++i) {
        for (const int type : some)
          WriteRecord(samples[i], type, profile_.time_of(samples[i]),
                      profile_.value(samples[i], type));
      }
    };
    // Events are mixed, unless that would keep the default one from being the first.
    const size_t together = profile_.value(samples[0], types[0]) != 0 ? types.size() : 1;
    write_all(absl::MakeSpan(types).first(together));
    write_all(absl::MakeSpan(types).subspan(together));
  }

  // speedscope ignores periods, and weighs a sample by half the time to each of its thread's
  // neighbours. So each thread gets a clock on which a weight of w takes w nanoseconds, with one
  // record in the first of them and one in the last. Other readers add the two periods up.
  void WriteWithInventedTimes(int type, bool in_pairs) {
    std::vector<int64_t> clocks(origins_.size());
    for (const auto& [sample, weight] : RowsOf(type)) {
      if (!out_.ok()) return;
      int64_t& clock = clocks[origin_of_[profile_.labels_of(sample)]];
      const int64_t second = in_pairs ? weight / 2 : 0;
      WriteRecord(sample, type, clock + 1, weight - second);
      clock += weight;
      WriteRecord(sample, type, clock, second);
    }
  }

 private:
  struct Row {
    SampleId sample;
    int64_t weight;
  };

  // Where there is no order to keep, samples that would look alike are summed.
  std::vector<Row> RowsOf(int type) const {
    std::vector<Row> rows;
    PairIndex index;
    for (SampleId sample = 0; sample < profile_.sample_count(); ++sample) {
      if (profile_.value(sample, type) == 0) continue;
      const uint32_t fresh = rows.size() + 1;
      const uint32_t row = profile_.ordered()
                               ? fresh
                               : index.FindOrInsert(tree_.node_of(profile_.stack_of(sample)),
                                                    origin_of_[profile_.labels_of(sample)], fresh);
      if (row == fresh) rows.push_back({sample, 0});
      rows[row - 1].weight += profile_.value(sample, type);
    }
    return rows;
  }

  void WriteRecord(SampleId sample, int type, int64_t time, int64_t period) {
    if (period == 0) return;  // The folding tools would count it as 1.
    out_.Write(origins_[origin_of_[profile_.labels_of(sample)]],
               absl::Dec(time / kBillion, absl::kSpacePad5), ".",
               nanoseconds_ ? absl::Dec(time % kBillion, absl::kZeroPad9)
                            : absl::Dec(time % kBillion / 1000, absl::kZeroPad6),
               ": ", absl::Dec(period, absl::kSpacePad10), " ", events_[type], ": \n");
    for (uint32_t node = tree_.node_of(profile_.stack_of(sample)); node != 0;
         node = tree_.parent(node)) {
      out_.Write(tree_.names()[tree_.name(node)]);
    }
    out_.Write("\n");
  }

  const Profile& profile_;
  Output& out_;
  const NameTree tree_;
  const std::vector<std::string> events_;
  std::vector<std::string> origins_;
  std::vector<uint32_t> origin_of_;  // For each label set.
  bool nanoseconds_ = true;
};

void ReportEventLosses(const Profile& profile, int type, absl::string_view event,
                       Diagnostics& diagnostics) {
  if (profile.type_unit(type) != perf::UnitOfEvent(event)) {
    diagnostics.Report(Code::kNotExpressed, "perf-script has no place for a unit", 0,
                       profile.type_unit(type));
  }
}

}  // namespace

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  Diagnostics& diagnostics = context.diagnostics;
  if (profile.Total(profile.default_type()) == 0) return AllZeroError(profile);
  const std::vector<int> types = TypesToWrite(profile, diagnostics);
  // The Firefox Profiler takes comments only in the frame that `perf script --header` prints.
  if (const std::string caveats = CaveatLines(profile, "# "); !caveats.empty())
    out.Write("# ========\n", caveats, "# ========\n#\n");
  RecordWriter writer(profile, out, diagnostics);
  for (const int type : types) ReportEventLosses(profile, type, writer.event(type), diagnostics);

  const auto& times = profile.data().samples().time();
  if (!times.empty() && *std::min_element(times.begin(), times.end()) >= 0) {
    writer.WriteWithRealTimes(types);
    return absl::OkStatus();
  }
  diagnostics.Report(Code::kNotExpressed,
                     "perf-script needs times, so they are invented: the periods are the weights");
  for (const int type : types)
    writer.WriteWithInventedTimes(type, /*in_pairs=*/type == types.front() && !profile.ordered());
  return absl::OkStatus();
}

}  // namespace profconv::perf_script
