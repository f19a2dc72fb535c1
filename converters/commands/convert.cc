#include "converters/commands/convert.h"

#include <utility>

#include "converters/base/status.h"
#include "converters/commands/loader.h"
#include "converters/commands/merge.h"

namespace profconv {

absl::StatusOr<Conversion> Convert(absl::Span<const InputFile> inputs, Target target,
                                   const ConvertOptions& options) {
  RETURN_IF_ERROR(CheckOptions(options));
  ASSIGN_OR_RETURN(Destination destination, Destination::Open(std::move(target), options, inputs));
  Detail wanted = destination.needs();
  wanted.order &= inputs.size() == 1;
  const Loader loader(options, wanted, inputs);

  MemoryBudget memory;
  Conversion conversion;
  Profile profile;
  if (inputs.size() == 1) {
    ASSIGN_OR_RETURN(ReadResult result, loader.Arranged(inputs[0], memory));
    conversion = Conversion::Of(result);
    profile = std::move(result.profile);
  } else {
    ASSIGN_OR_RETURN(profile, MergeInputs(inputs, loader, wanted, memory, conversion));
    RETURN_IF_ERROR(loader.ArrangeResult(profile, memory));
  }
  loader.observer().BeginWriting(destination.path());
  RETURN_IF_ERROR(std::move(destination).Write(std::move(profile), memory, conversion));
  return conversion;
}

}  // namespace profconv
