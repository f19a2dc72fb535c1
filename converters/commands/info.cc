#include "converters/commands/info.h"

#include <memory>
#include <tuple>
#include <utility>

#include "converters/base/in_order.h"
#include "converters/base/status.h"
#include "converters/commands/loader.h"
#include "converters/model/name_tree.h"

namespace profconv {
namespace {

absl::StatusOr<Inspection> InspectOne(const Plan& plan, const InputFile& input) {
  MemoryBudget memory;
  Inspection inspection{.input = input.path};
  ASSIGN_OR_RETURN(inspection.input_read, LoadInput(plan, input, memory));
  const Profile& profile = inspection.input_read.profile;

  inspection.functions = FunctionTable::Of(profile);
  inspection.overview = Overview::Of(profile);
  return inspection;
}

}  // namespace

absl::string_view AccuracyName(const ir::SampleType& type) {
  if (type.accuracy() == ir::SampleType::INCLUSIVE) return "inclusive";
  return type.accuracy() == ir::SampleType::ESTIMATED ? "estimated" : "exact";
}

absl::Status Inspect(absl::Span<const InputFile> inputs, const ConvertOptions& options,
                     absl::FunctionRef<bool(const absl::StatusOr<Inspection>&)> show) {
  RETURN_IF_ERROR(CheckOptions(options));
  const Plan plan = Plan::For(Plan::Job::kInspect, options, nullptr, inputs.size());
  AnnounceInputs(plan, inputs);
  const int threads = plan.parallel_files;
  RunInOrder(inputs.size(), threads, threads + 1, [&](size_t i) -> CommitStep {
    auto inspection = std::make_shared<absl::StatusOr<Inspection>>(InspectOne(plan, inputs[i]));
    return [&show, inspection] { return show(*inspection); };
  });
  return absl::OkStatus();
}

}  // namespace profconv
