#include "converters/commands/convert.h"

#include <utility>

#include "converters/base/status.h"
#include "converters/commands/loader.h"

namespace profconv {

absl::StatusOr<Conversion> Convert(absl::Span<const InputFile> inputs, Target target,
                                   const ConvertOptions& options) {
  RETURN_IF_ERROR(CheckOptions(options));
  ASSIGN_OR_RETURN(Destination destination, Destination::Open(std::move(target), options, inputs));
  const Plan plan = Plan::For(inputs.size() == 1 ? Plan::Job::kConvert : Plan::Job::kMerge, options,
                              destination.format(), inputs.size());
  AnnounceInputs(plan, inputs);

  MemoryBudget memory;
  Conversion conversion;
  Profile profile;
  if (inputs.size() == 1) {
    ASSIGN_OR_RETURN(ReadResult result, LoadInput(plan, inputs[0], memory));
    conversion = Conversion::Of(result);
    profile = std::move(result.profile);
  } else {
    ASSIGN_OR_RETURN(profile, MergeInputs(plan, inputs, memory, conversion));
    if (conversion.inputs > 1) WarnOfAddedShares(profile, conversion.diagnostics);
    RETURN_IF_ERROR(plan.on_result.Run({profile, conversion.diagnostics, memory}));
  }
  plan.observer().BeginWriting(destination.path());
  RETURN_IF_ERROR(std::move(destination).Write(std::move(profile), memory, conversion));
  return conversion;
}

}  // namespace profconv
