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
#include "converters/commands/sections.h"
#include "converters/io/file_sink.h"

namespace profconv {
namespace {

// How far the other threads may run ahead of a slow file. Only outcomes wait, not profiles.
constexpr size_t kOutcomesHeld = 4096;

bool IsUpToDate(const InputFile& input, const std::string& output) {
  const FileFacts facts = Examine(output);
  return input.facts.is_regular && facts.size > 0 && facts.modified >= input.facts.modified;
}

// Converts the inputs of a batch. Any thread may call Convert().
class BatchWorker {
 public:
  BatchWorker(const Loader& loader, absl::Span<const InputFile> inputs, bool update)
      : loader_(loader), inputs_(inputs), update_(update) {}

  std::vector<Outcome> Convert(const PlannedFile& file) const {
    if (loader_.options().read.section == ReadOptions::kEverySection) return ConvertSections(file);
    Outcome outcome{.input = file.input.path, .output = file.output()};
    outcome.up_to_date = update_ && IsUpToDate(file.input, outcome.output);
    if (outcome.up_to_date) {
      loader_.observer().Advance(file.input.facts.size);
    } else {
      outcome.status = ConvertWhole(file.input, outcome);
    }
    return {std::move(outcome)};
  }

 private:
  absl::Status ConvertWhole(const InputFile& input, Outcome& outcome) const {
    MemoryBudget memory;
    ASSIGN_OR_RETURN(ReadResult result, loader_.Arranged(input, memory));
    outcome.conversion = Conversion::Of(result);
    // The plan has checked that this output is no input.
    return Write(std::move(result.profile), {}, memory, outcome);
  }

  std::vector<Outcome> ConvertSections(const PlannedFile& file) const {
    MemoryBudget memory;
    absl::StatusOr<ReadResult> result = loader_.Read(file.input, memory);
    if (!result.ok()) return {Outcome{.input = file.input.path, .status = result.status()}};
    std::vector<Outcome> outcomes;
    for (SectionProfile& section : TakeSections(*result)) {
      Outcome& outcome = outcomes.emplace_back(
          Outcome{.input = file.input.path,
                  .output = file.OutputOfSection(section.number, *section.format),
                  .section = section.number});
      outcome.status =
          InFile(file.input.path, InSection(section, Transform(file, section, memory)));
      if (!outcome.status.ok()) continue;
      outcome.conversion = {.from = section.format->name,
                            .diagnostics = std::move(section.diagnostics)};
      // The plan did not know this name. Only a file that exists can be one of the inputs.
      const bool exists = Examine(outcome.output).exists();
      outcome.status = Write(*std::move(section.profile),
                             inputs_.first(exists ? inputs_.size() : 0), memory, outcome);
    }
    return outcomes;
  }

  absl::Status Transform(const PlannedFile& file, SectionProfile& section,
                         MemoryBudget& memory) const {
    RETURN_IF_ERROR(section.profile.status());
    RETURN_IF_ERROR(loader_.Select(file.input, *section.profile, section.diagnostics).status());
    RETURN_IF_ERROR(loader_.transformer().Filter(*section.profile));
    return loader_.ArrangeResult(*section.profile, memory);
  }

  // The folder is made only now, so that a bad input leaves no folder either.
  absl::Status Write(Profile profile, absl::Span<const InputFile> must_survive,
                     MemoryBudget& memory, Outcome& outcome) const {
    const std::string folder = outcome.output.substr(0, outcome.output.rfind('/') + 1);
    RETURN_IF_ERROR(InFile(folder, MakeFolders(folder)));
    ASSIGN_OR_RETURN(Destination destination,
                     Destination::Open({outcome.output}, loader_.options(), must_survive));
    destination.set_threads(loader_.threads_for_each_file());
    return std::move(destination).Write(std::move(profile), memory, outcome.conversion);
  }

  const Loader& loader_;
  absl::Span<const InputFile> inputs_;
  bool update_;
};

}  // namespace

absl::StatusOr<BatchCounts> ConvertBatch(const InputList& list, const BatchOptions& batch,
                                         const ConvertOptions& options) {
  if (options.to.empty()) return UsageError("--out-dir needs --to, to say which format to write");
  if (batch.update && options.read.section == ReadOptions::kEverySection)
    return UsageError("--update cannot know the outputs of --section all before it reads an input");
  RETURN_IF_ERROR(CheckOptions(options));
  ASSIGN_OR_RETURN(const OutputFormat format,
                   options.read.formats->ChooseOutput("-", options.to, options.compression));
  ASSIGN_OR_RETURN(std::vector<InputFile> inputs,
                   FindInputs(list, {batch.folder, batch.report}, options.read));
  ASSIGN_OR_RETURN(const std::vector<PlannedFile> plan,
                   PlanBatch(std::exchange(inputs, {}), batch, format, options.read));
  for (const PlannedFile& file : plan) inputs.push_back(file.input);
  const Loader loader(options, PurposeOf(&format.writer()), inputs);
  RETURN_IF_ERROR(InFile(batch.folder, MakeFolders(batch.folder)));
  absl::StatusOr<std::unique_ptr<Sink>> report = nullptr;
  if (!batch.report.empty()) report = OpenFileSink(batch.report);
  RETURN_IF_ERROR(InFile(OutputName(batch.report), report.status()));

  BatchCounts counts{.to = format.format->name};
  absl::Status report_status;
  const BatchWorker worker(loader, inputs, batch.update);
  RunInOrder(plan.size(), loader.parallel_files(), kOutcomesHeld, [&](size_t i) -> Conclusion {
    return [&, outcomes = worker.Convert(plan[i])] {
      for (const Outcome& done : outcomes) {
        ++(!done.status.ok() ? counts.failed
           : done.up_to_date ? counts.up_to_date
                             : counts.converted);
        loader.observer().Conclude(done);
        if (*report != nullptr) report_status.Update((*report)->Write(ReportLine(done)));
      }
      return report_status.ok();
    };
  });
  if (*report != nullptr && report_status.ok()) report_status = (*report)->Close();
  RETURN_IF_ERROR(InFile(OutputName(batch.report), report_status));
  return counts;
}

}  // namespace profconv
