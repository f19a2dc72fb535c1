#include "converters/commands/convert.h"

#include <utility>

#include "converters/base/status.h"
#include "converters/commands/loader.h"
#include "converters/commands/merge.h"

namespace profconv {
namespace {

Purpose ForMerge(Purpose purpose, const Destination& destination) {
  purpose.detail.order = false;
  purpose.default_type_only = false;
  purpose.keeps_drop_frames = false;  // Inputs may differ in it, and a sum has room for one only.
  const Writer* writer = destination.writer();
  purpose.wants_host_label = writer == nullptr || writer->keeps.all_labels;
  return purpose;
}

}  // namespace

absl::StatusOr<Conversion> Convert(absl::Span<const InputFile> inputs, Target target,
                                   const ConvertOptions& options) {
  RETURN_IF_ERROR(CheckOptions(options));
  ASSIGN_OR_RETURN(Destination destination, Destination::Open(std::move(target), options, inputs));
  const Purpose purpose = PurposeOf(destination.writer());
  const Loader loader(options, inputs.size() == 1 ? purpose : ForMerge(purpose, destination),
                      inputs);

  MemoryBudget memory;
  Conversion conversion;
  Profile profile;
  if (inputs.size() == 1) {
    ASSIGN_OR_RETURN(ReadResult result, loader.Arranged(inputs[0], memory));
    conversion = Conversion::Of(result);
    profile = std::move(result.profile);
  } else {
    ASSIGN_OR_RETURN(profile, MergeInputs(inputs, loader, memory, conversion));
    RETURN_IF_ERROR(loader.ArrangeResult(profile, memory));
  }
  loader.observer().BeginWriting(destination.path());
  RETURN_IF_ERROR(std::move(destination).Write(std::move(profile), memory, conversion));
  return conversion;
}

}  // namespace profconv
