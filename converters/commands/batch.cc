#include "converters/commands/batch.h"

#include <memory>
#include <utility>
#include <vector>

#include "converters/base/in_order.h"
#include "converters/base/status.h"
#include "converters/commands/batch_plan.h"
#include "converters/commands/destination.h"
#include "converters/commands/loader.h"
#include "converters/commands/report_json.h"
#include "converters/io/file_sink.h"

namespace profconv {
namespace {

// How far the other threads may run ahead of a slow file. Only outcomes wait, not profiles.
constexpr size_t kOutcomesHeld = 4096;

bool IsUpToDate(const InputFile& input, const std::string& output) {
  const FileFacts facts = Examine(output);
  return input.facts.is_regular && facts.size > 0 && facts.modified >= input.facts.modified;
}

absl::Status ConvertMember(const Loader& loader, const InputFile& input,
                           const ConvertOptions& options, Outcome& outcome) {
  // Reading comes first, so that a bad file leaves no folder either.
  MemoryBudget memory;
  ASSIGN_OR_RETURN(ReadResult result, loader.Arranged(input, memory));
  outcome.conversion = Conversion::Of(result);
  const std::string folder = outcome.output.substr(0, outcome.output.rfind('/') + 1);
  RETURN_IF_ERROR(InFile(folder, MakeFolders(folder)));
  ASSIGN_OR_RETURN(Destination destination, Destination::Open({outcome.output}, options, {}));
  return std::move(destination).Write(std::move(result.profile), memory, outcome.conversion);
}

}  // namespace

absl::StatusOr<BatchCounts> ConvertBatch(const InputList& list, const BatchOptions& batch,
                                         const ConvertOptions& options) {
  if (options.to.empty()) return UsageError("--out-dir needs --to, to say which format to write");
  RETURN_IF_ERROR(CheckOptions(options));
  const FormatTable& formats = *options.read.formats;
  ASSIGN_OR_RETURN(const OutputFormat format,
                   formats.ChooseOutput("-", options.to, options.compression));
  ASSIGN_OR_RETURN(const std::vector<InputFile> inputs,
                   FindInputs(list, {batch.folder, batch.report}, options.read));
  ASSIGN_OR_RETURN(const std::vector<std::string> outputs,
                   PlanOutputs(inputs, batch.folder, batch.report, format, formats));
  const Loader loader(options, format.writer().needs, inputs);
  RETURN_IF_ERROR(InFile(batch.folder, MakeFolders(batch.folder)));
  absl::StatusOr<std::unique_ptr<Sink>> report = nullptr;
  if (!batch.report.empty()) report = OpenFileSink(batch.report);
  RETURN_IF_ERROR(InFile(OutputName(batch.report), report.status()));

  BatchCounts counts{.to = format.format->name};
  absl::Status report_status;
  RunInOrder(inputs.size(), loader.parallel_files(), kOutcomesHeld, [&](size_t i) -> Conclusion {
    Outcome outcome{.input = inputs[i].path, .output = outputs[i]};
    outcome.up_to_date = batch.update && IsUpToDate(inputs[i], outputs[i]);
    if (outcome.up_to_date) {
      loader.observer().Advance(inputs[i].facts.size);
    } else {
      outcome.status = ConvertMember(loader, inputs[i], options, outcome);
    }
    return [&, done = std::move(outcome)] {
      ++(!done.status.ok() ? counts.failed
         : done.up_to_date ? counts.up_to_date
                           : counts.converted);
      loader.observer().Conclude(done);
      if (*report != nullptr) report_status = (*report)->Write(ReportLine(done));
      return report_status.ok();
    };
  });
  if (*report != nullptr && report_status.ok()) report_status = (*report)->Close();
  RETURN_IF_ERROR(InFile(OutputName(batch.report), report_status));
  return counts;
}

}  // namespace profconv
