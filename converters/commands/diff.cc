#include "converters/commands/diff.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/in_order.h"
#include "converters/base/status.h"
#include "converters/commands/loader.h"
#include "converters/engine/losses.h"
#include "converters/transforms/diff.h"

namespace profconv {
namespace {

absl::StatusOr<DiffSide> LoadSide(const Loader& loader, const InputFile& file, MemoryBudget& memory,
                                  Outcome& outcome) {
  ASSIGN_OR_RETURN(ReadResult result, loader.Selected(file, memory));
  outcome = {.input = file.path, .conversion = Conversion::Of(result)};
  DiffSide side(std::move(result.profile));
  absl::Status status = side.profile.is_comparison()
                            ? InputError("it is a comparison itself; --sample-type picks a side")
                            : loader.transformer().Filter(side.profile);
  if (status.ok()) status = loader.transformer().Arrange(side.profile, memory);
  RETURN_IF_ERROR(InFile(InputName(file.path), status));
  return side;
}

}  // namespace

absl::StatusOr<Conversion> Diff(const InputFile& before, const InputFile& after, Target target,
                                const DiffOptions& diff, const ConvertOptions& options) {
  if (before.path == "-" && after.path == "-")
    return UsageError("standard input can be read only once");
  RETURN_IF_ERROR(CheckOptions(options));
  const InputFile files[] = {before, after};
  ASSIGN_OR_RETURN(Destination destination, Destination::Open(std::move(target), options, files));
  const Loader loader(options, Detail{}, files);

  absl::StatusOr<DiffSide> sides[2];
  Outcome outcomes[2];
  MemoryBudget memory;
  RunInOrder(2, loader.parallel_files(), 2, [&](size_t i) -> Conclusion {
    MemoryBudget own;
    sides[i] = LoadSide(loader, files[i], own, outcomes[i]);
    memory.Grant(own.stored_bytes());
    return [&, i] {
      if (sides[i].ok()) loader.observer().Conclude(outcomes[i]);
      return sides[i].ok();
    };
  });
  for (const absl::StatusOr<DiffSide>& side : sides) RETURN_IF_ERROR(side.status());
  if (sides[1]->profile.sample_count() == 0) RETURN_IF_ERROR(CheckSamplesLeft(sides[0]->profile));
  RETURN_IF_ERROR(loader.transformer().CheckGroups({&sides[0]->profile, &sides[1]->profile}));

  Conversion conversion{.from = outcomes[0].conversion.from, .inputs = 2};
  if (outcomes[1].conversion.from != conversion.from)
    absl::StrAppend(&conversion.from, ", ", outcomes[1].conversion.from);
  const bool both =
      destination.writer() != nullptr ? destination.writer()->shows_both_sides : diff.both_sides;
  if (both) ReportOtherTypes(sides[0]->profile, conversion.diagnostics);
  absl::StatusOr<Comparison> comparison =
      Comparison::Of(*std::move(sides[0]), *std::move(sides[1]), diff.normalize);
  RETURN_IF_ERROR(InFile(InputName(after.path), comparison.status()));
  ASSIGN_OR_RETURN(Profile profile, both ? std::move(*comparison).SideBySide()
                                         : std::move(*comparison).Difference());
  loader.observer().BeginWriting(destination.path());
  RETURN_IF_ERROR(std::move(destination).Write(std::move(profile), memory, conversion));
  return conversion;
}

}  // namespace profconv
