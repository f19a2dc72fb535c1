#include "converters/commands/diff.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converters/base/in_order.h"
#include "converters/base/status.h"
#include "converters/commands/loader.h"
#include "converters/engine/losses.h"
#include "converters/model/name_tree.h"
#include "converters/transforms/diff.h"
#include "converters/transforms/sample_types.h"

namespace profconv {
namespace {

// With fewer runs on both sides together, the spread between them is itself mostly noise.
constexpr size_t kRunsForSpread = 5;

absl::StatusOr<std::vector<Loaded>> ReadRuns(const Loader& loader,
                                             absl::Span<const InputFile> files,
                                             MemoryBudget& memory, Conversion& conversion) {
  std::vector<Loaded> runs;
  std::vector<std::string> formats;
  absl::Status status;
  const int threads = loader.parallel_files();
  RunInOrder(files.size(), threads, threads + 1, [&](size_t i) -> Conclusion {
    MemoryBudget own;
    auto run = std::make_shared<absl::StatusOr<Loaded>>(loader.Selected(files[i], own));
    memory.Grant(own.stored_bytes());
    if (run->ok() && (*run)->read.profile.is_comparison()) {
      *run = InFile(InputName(files[i].path),
                    InputError("this is a comparison itself; --sample-type picks a side"));
    }
    return [&, i, run] {
      status = run->status();
      if (!status.ok()) return false;
      const Outcome outcome{.input = files[i].path, .conversion = Conversion::Of((*run)->read)};
      if (std::count(formats.begin(), formats.end(), outcome.conversion.from) == 0)
        formats.push_back(outcome.conversion.from);
      loader.observer().Conclude(outcome);
      runs.push_back(*std::move(*run));
      return true;
    };
  });
  RETURN_IF_ERROR(status);
  conversion.from = absl::StrJoin(formats, ", ");
  return runs;
}

// Gives all runs the same sample types, and reports where their weights are not alike.
absl::Status MakeRunsAlike(absl::Span<const InputFile> files, std::vector<Loaded>& runs,
                           Diagnostics& diagnostics) {
  const SampleTypes baseline = SampleTypes::Of(runs.front().read.profile);
  SampleTypes common = baseline;
  LikenessCheck likeness;
  std::vector<Profile*> profiles;
  for (size_t i = 0; i < runs.size(); ++i) {
    Profile& profile = runs[i].read.profile;
    absl::StatusOr<SampleTypes> next = CommonTypes(common, SampleTypes::Of(profile));
    RETURN_IF_ERROR(InFile(InputName(files[i].path), next.status()));
    common = *std::move(next);
    likeness.Add(InputName(files[i].path), profile, runs[i].sampling);
    profiles.push_back(&profile);
  }
  if (common.Find(baseline.default_name) != nullptr) common.default_name = baseline.default_name;
  for (size_t i = 0; i < runs.size(); ++i)
    RETURN_IF_ERROR(InFile(InputName(files[i].path), ConvertTypes(common, *profiles[i])));
  likeness.Finish(profiles, diagnostics);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<DiffRun>> LoadRuns(const Loader& loader,
                                              absl::Span<const InputFile> files,
                                              MemoryBudget& memory, Conversion& conversion) {
  ASSIGN_OR_RETURN(std::vector<Loaded> loaded, ReadRuns(loader, files, memory, conversion));
  RETURN_IF_ERROR(MakeRunsAlike(files, loaded, conversion.diagnostics));
  std::vector<DiffRun> runs;
  runs.reserve(files.size());
  std::vector<const Profile*> with_samples;
  for (size_t i = 0; i < files.size(); ++i) {
    Profile& profile =
        runs.emplace_back(std::move(loaded[i].read.profile), loaded[i].sampling).profile;
    absl::Status status = loader.transformer().Filter(profile);
    if (status.ok() && profile.sample_count() > 0) {
      status = loader.transformer().Arrange(profile, memory);
      with_samples.push_back(&profile);
    }
    if (status.ok()) status = CheckRoomForNames(profile, memory);
    RETURN_IF_ERROR(InFile(InputName(files[i].path), status));
  }
  if (with_samples.empty()) return CheckSamplesLeft(runs.front().profile);
  RETURN_IF_ERROR(loader.transformer().CheckGroups(with_samples));
  return runs;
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
  const Writer* writer = destination.writer();
  const bool both = writer != nullptr ? writer->shows_both_sides : diff.both_sides;
  const bool gated = diff.gate.fail_above.has_value();
  const Loader loader(options, {.shows_self = both || gated}, files);

  MemoryBudget memory;
  Conversion conversion{.inputs = files.size()};
  ASSIGN_OR_RETURN(const std::vector<DiffRun> runs, LoadRuns(loader, files, memory, conversion));
  const absl::Span<const DiffRun> old_runs = absl::MakeSpan(runs).first(before.size());
  const absl::Span<const DiffRun> new_runs = absl::MakeSpan(runs).last(after.size());
  absl::StatusOr<Comparison> comparison = Comparison::Of(old_runs, new_runs, diff.normalize);
  RETURN_IF_ERROR(InFile(InputName(after.front().path), comparison.status()));
  if (both || gated)
    conversion.changes = CompareFunctions(old_runs, new_runs, diff.normalize, diff.gate);
  if (gated) CheckGateIsSound(*conversion.changes, conversion.diagnostics);
  if (both && (writer == nullptr || !writer->is_table))
    ReportOtherTypes(runs.front().profile, conversion.diagnostics);
  ASSIGN_OR_RETURN(Profile profile, both ? std::move(*comparison).SideBySide()
                                         : std::move(*comparison).Difference());
  loader.observer().BeginWriting(destination.path());
  RETURN_IF_ERROR(std::move(destination).Write(std::move(profile), memory, conversion));
  return conversion;
}

}  // namespace profconv
