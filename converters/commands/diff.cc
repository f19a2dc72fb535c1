#include "converters/commands/diff.h"

#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/allowance.h"
#include "converters/base/in_order.h"
#include "converters/base/status.h"
#include "converters/commands/loader.h"
#include "converters/engine/losses.h"
#include "converters/transforms/diff.h"

namespace profconv {
namespace {

absl::StatusOr<DiffSide> LoadSide(const Loader& loader, const InputFile& file, Outcome& outcome) {
  ASSIGN_OR_RETURN(ReadResult reading, loader.Selected(file));
  outcome = {.input = file.path, .conversion = Conversion::Of(reading)};
  const Allowance allowance(InputName(file.path), reading.stored_bytes);
  DiffSide side(std::move(reading.profile));
  absl::Status status = side.profile.is_comparison()
                            ? InputError("it is a comparison itself; --sample-type picks a side")
                            : loader.transformer().Filter(side.profile);
  if (status.ok()) status = loader.transformer().Arrange(side.profile);
  RETURN_IF_ERROR(InFile(InputName(file.path), status));
  return side;
}

}  // namespace

absl::StatusOr<Conversion> Compare(const std::string& before, const std::string& after,
                                   const std::string& output, const ConvertOptions& options,
                                   bool normalize) {
  if (before == "-" && after == "-") return UsageError("standard input can be read only once");
  ASSIGN_OR_RETURN(const OutputFormat encoding,
                   options.read.formats->ChooseOutput(output, options.to, options.compression));
  const InputFile files[] = {InputFile::At(before), InputFile::At(after)};
  ASSIGN_OR_RETURN(const Loader loader, Loader::Make(options, Detail{}, files));
  ASSIGN_OR_RETURN(Destination destination, Destination::Open(output, encoding, files));

  absl::StatusOr<DiffSide> sides[2];
  Outcome outcomes[2];
  RunInOrder(2, loader.parallel_files(), 2, [&](size_t i) -> Conclusion {
    sides[i] = LoadSide(loader, files[i], outcomes[i]);
    return [&, i] {
      if (sides[i].ok()) loader.observer().Conclude(outcomes[i]);
      return sides[i].ok();
    };
  });
  for (const absl::StatusOr<DiffSide>& side : sides) RETURN_IF_ERROR(side.status());
  if (sides[1]->profile.sample_count() == 0) RETURN_IF_ERROR(CheckSamplesLeft(sides[0]->profile));
  RETURN_IF_ERROR(loader.transformer().CheckGroups({&sides[0]->profile, &sides[1]->profile}));

  Conversion conversion{
      .from = outcomes[0].conversion.from,
      .inputs = 2,
      .stored_bytes = outcomes[0].conversion.stored_bytes + outcomes[1].conversion.stored_bytes};
  if (outcomes[1].conversion.from != conversion.from)
    absl::StrAppend(&conversion.from, ", ", outcomes[1].conversion.from);
  const bool both = encoding.format->writer.shows_both_sides;
  if (both) ReportOtherTypes(sides[0]->profile, conversion.diagnostics);
  absl::StatusOr<Comparison> comparison =
      Comparison::Of(*std::move(sides[0]), *std::move(sides[1]), normalize);
  RETURN_IF_ERROR(InFile(InputName(after), comparison.status()));
  ASSIGN_OR_RETURN(Profile profile, both ? std::move(*comparison).SideBySide()
                                         : std::move(*comparison).Difference());
  loader.observer().BeginWriting(output);
  RETURN_IF_ERROR(std::move(destination).Write(profile, loader, conversion));
  return conversion;
}

}  // namespace profconv
