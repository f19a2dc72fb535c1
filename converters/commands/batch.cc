#include "converters/commands/batch.h"

#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "converters/base/in_order.h"
#include "converters/base/status.h"
#include "converters/commands/batch_plan.h"
#include "converters/commands/destination.h"
#include "converters/commands/loader.h"
#include "converters/commands/provenance.h"
#include "converters/commands/report_json.h"
#include "converters/commands/sections.h"
#include "converters/io/file_sink.h"

namespace profconv {
namespace {

// How far the other threads may run ahead of a slow file. Only outcomes wait, not profiles.
constexpr size_t kOutcomesHeld = 4096;

bool IsUpToDate(const InputFile& input, const std::string& output, const ConvertOptions& options) {
  const std::optional<Provenance> made = Provenance::Read(output);
  return input.facts.is_regular && made.has_value() &&
         made->recipe == Provenance::Of({input}, output, options).recipe;
}

// Converts the inputs of a batch. Any thread may call Convert().
class BatchWorker {
 public:
  BatchWorker(const Plan& plan, absl::Span<const InputFile> inputs, bool update)
      : plan_(plan), update_(update) {
    for (const InputFile& input : inputs) {
      if (input.facts.exists()) inputs_.insert(input.facts.identity);
    }
  }

  std::vector<Outcome> Convert(const PlannedFile& file) const {
    if (plan_.options.read.section == ReadOptions::kEverySection) return ConvertSections(file);
    Outcome outcome{.input = file.input.path, .output = file.output()};
    outcome.up_to_date = update_ && IsUpToDate(file.input, outcome.output, plan_.options);
    if (outcome.up_to_date) {
      plan_.observer().Advance(file.input.facts.size);
    } else {
      outcome.status = ConvertWhole(file.input, outcome);
    }
    return {std::move(outcome)};
  }

 private:
  absl::Status ConvertWhole(const InputFile& input, Outcome& outcome) const {
    MemoryBudget memory;
    ASSIGN_OR_RETURN(ReadResult result, LoadInput(plan_, input, memory));
    outcome.conversion = Conversion::Of(result);
    return Write(std::move(result.profile), input, memory, outcome);
  }

  std::vector<Outcome> ConvertSections(const PlannedFile& file) const {
    MemoryBudget memory;
    absl::StatusOr<ReadResult> result = ReadInput(plan_, file.input, memory);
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
      // The plan did not know this name, so it could not check it.
      outcome.status = inputs_.contains(Examine(outcome.output).identity)
                           ? InFile(outcome.output, InputError("the output would replace an input"))
                           : Write(*std::move(section.profile), file.input, memory, outcome);
    }
    return outcomes;
  }

  absl::Status Transform(const PlannedFile& file, SectionProfile& section,
                         MemoryBudget& memory) const {
    RETURN_IF_ERROR(section.profile.status());
    RETURN_IF_ERROR(
        plan_.on_input.Run({*section.profile, section.diagnostics, memory, &file.input}));
    return plan_.on_result.Run({*section.profile, section.diagnostics, memory});
  }

  // The folder is made only now, so that a bad input leaves no folder either.
  absl::Status Write(Profile profile, const InputFile& input, MemoryBudget& memory,
                     Outcome& outcome) const {
    const std::string folder = FolderOf(outcome.output);
    RETURN_IF_ERROR(InFile(folder, MakeFolders(folder)));
    ASSIGN_OR_RETURN(
        Destination destination,
        Destination::Open({.path = outcome.output, .is_named = false, .section = outcome.section},
                          plan_.options, {input}));
    destination.set_threads(plan_.read.blocks.threads);
    return std::move(destination).Write(std::move(profile), memory, outcome.conversion);
  }

  const Plan& plan_;
  absl::flat_hash_set<FileFacts::Identity> inputs_;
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
  Diagnostics of_search;
  ASSIGN_OR_RETURN(std::vector<InputFile> inputs,
                   FindInputs(list, options.read, of_search, batch.folder));
  ASSIGN_OR_RETURN(const std::vector<PlannedFile> files,
                   PlanBatch(std::exchange(inputs, {}), batch, format, options.read));
  for (const PlannedFile& file : files) inputs.push_back(file.input);
  const Plan plan = Plan::For(Plan::Job::kConvert, options, format.format, inputs.size());
  AnnounceInputs(plan, inputs);
  RETURN_IF_ERROR(InFile(batch.folder, MakeFolders(batch.folder)));
  absl::StatusOr<std::unique_ptr<Sink>> report = nullptr;
  if (!batch.report.empty())
    report = OpenFileSink(batch.report, {.stamp = Provenance().Note(), .stamp_is_needed = true});
  RETURN_IF_ERROR(InFile(OutputName(batch.report), report.status()));

  BatchCounts counts{.to = format.format->name, .diagnostics = std::move(of_search)};
  absl::Status report_status;
  const BatchWorker worker(plan, inputs, batch.update);
  RunInOrder(files.size(), plan.parallel_files, kOutcomesHeld, [&](size_t i) -> CommitStep {
    return [&, outcomes = worker.Convert(files[i])] {
      for (const Outcome& done : outcomes) {
        ++(!done.status.ok() ? counts.failed
           : done.up_to_date ? counts.up_to_date
                             : counts.converted);
        plan.observer().Conclude(done);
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
