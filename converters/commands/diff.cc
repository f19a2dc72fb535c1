#include "converters/commands/diff.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/commands/loader.h"
#include "converters/engine/losses.h"
#include "converters/model/name_tree.h"
#include "converters/transforms/diff.h"

namespace profconv {
namespace {

// With fewer runs on both sides together, the spread between them is itself mostly noise.
constexpr size_t kRunsForSpread = 5;

absl::Status CheckRun(const Profile& run, bool gated) {
  if (run.is_comparison())
    return InputError("this is a comparison itself; --sample-type picks a side");
  if (!gated || !run.metadata().incomplete()) return absl::OkStatus();
  return InputError(
      "this run is cut short or damaged, so the gate cannot judge it; record it again");
}

// Warns if a gate cannot be trusted to fail on a regression, and only on one.
void CheckGateIsSound(const Changes& changes, Diagnostics& diagnostics) {
  const auto warn = [&](absl::string_view cause) {
    diagnostics.Report(Code::kEstimated,
                       absl::StrCat(cause, "; give each side a folder of five runs or more"));
  };
  if (changes.noise_from == Changes::NoiseFrom::kNothing) {
    warn("the noise is unknown, so the gate goes by its threshold alone");
  } else if (changes.noise_from == Changes::NoiseFrom::kSampleCounts) {
    warn("one run a side shows the noise of sampling, but not that of the machine");
  } else if (changes.runs_before + changes.runs_after < kRunsForSpread) {
    warn("with so few runs, only a very large regression stands out from the noise");
  }
}

}  // namespace

absl::StatusOr<Conversion> Diff(absl::Span<const InputFile> before,
                                absl::Span<const InputFile> after, Target target,
                                const DiffOptions& diff, const ConvertOptions& options) {
  if (before.front().path == "-" && after.front().path == "-")
    return UsageError("standard input can be read only once");
  RETURN_IF_ERROR(CheckOptions(options));
  std::vector<InputFile> files(before.begin(), before.end());
  files.insert(files.end(), after.begin(), after.end());
  ASSIGN_OR_RETURN(Destination destination, Destination::Open(std::move(target), options, files));
  const Format* format = destination.format();
  const bool both = format != nullptr ? format->writer->keeps.both_sides() : diff.both_sides;
  const bool gated = diff.gate.fail_above.has_value();
  const Plan plan =
      Plan::For(gated ? Plan::Job::kGate : Plan::Job::kDiff, options, format, files.size());
  AnnounceInputs(plan, files);

  MemoryBudget memory;
  Conversion conversion;
  Comparison comparison(before.size(), after.size());
  std::string first_type;
  const auto mark = [&](size_t run, Profile& profile) {
    if (run == 0) first_type = std::string(profile.type_name(profile.default_type()));
    comparison.MarkRun(run, profile);
    return CheckRun(profile, gated);
  };
  ASSIGN_OR_RETURN(Profile merged, MergeInputs(plan, files, memory, conversion, mark));
  // Where runs list the same events in different orders, the baseline decides.
  if (const int type = merged.FindType(first_type);
      type >= 0 && merged.type(type).role() == merged.type(merged.default_type()).role() &&
      merged.type(type).measure() != ir::SampleType::CPU_AND_IDLE_TIME)
    merged.SetDefaultType(type);
  comparison.NoteTotals(merged);
  RETURN_IF_ERROR(plan.on_result.Run({merged, conversion.diagnostics, memory}));

  if (both || gated)
    conversion.changes =
        std::make_shared<Changes>(comparison.Judge(merged, diff.normalize, diff.gate));
  if (gated) CheckGateIsSound(*conversion.changes, conversion.diagnostics);
  if (both && (format == nullptr || format->writer->keeps.functions != Keeps::Functions::kRows))
    ReportOtherTypes(merged, conversion.diagnostics);
  absl::StatusOr<Profile> result = both ? comparison.SideBySide(merged, diff.normalize)
                                        : comparison.Difference(merged, diff.normalize);
  RETURN_IF_ERROR(InFile(InputName(after.front().path), result.status()));
  Profile profile = *std::move(result);
  if (both) profile.set_changes(conversion.changes);
  plan.observer().BeginWriting(destination.path());
  RETURN_IF_ERROR(std::move(destination).Write(std::move(profile), memory, conversion));
  return conversion;
}

}  // namespace profconv
