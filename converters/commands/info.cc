#include "converters/commands/info.h"

#include <memory>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "converters/base/in_order.h"
#include "converters/base/status.h"
#include "converters/commands/loader.h"
#include "converters/model/name_tree.h"

namespace profconv {
namespace {

std::map<std::string, size_t> CountLabelValues(const Profile& profile) {
  std::map<std::string, size_t> counts;
  absl::flat_hash_set<std::tuple<absl::string_view, absl::string_view, int64_t>> seen;
  for (LabelSetId id = 1; id < profile.label_set_count(); ++id) {
    for (const Label& label : profile.labels(id)) {
      const absl::string_view key = profile.string(label.key);
      if (seen.emplace(key, profile.string(label.text), label.number).second)
        ++counts[std::string(key)];
    }
  }
  return counts;
}

absl::StatusOr<Inspection> InspectOne(const Loader& loader, const InputFile& input) {
  MemoryBudget memory;
  Inspection inspection{.input = input.path};
  ASSIGN_OR_RETURN(inspection.input_read, loader.Arranged(input, memory));
  const Profile& profile = inspection.input_read.profile;
  RETURN_IF_ERROR(InFile(InputName(input.path), CheckRoomForNames(profile, memory)));
  inspection.functions = FunctionTable::Of(profile);
  inspection.labels = CountLabelValues(profile);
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
  const Loader loader(
      options,
      {.detail = {.threads = true, .cpus = true}, .wants_host_label = true, .shows_self = true},
      inputs);
  const int threads = loader.parallel_files();
  RunInOrder(inputs.size(), threads, threads + 1, [&](size_t i) -> Conclusion {
    auto inspection = std::make_shared<absl::StatusOr<Inspection>>(InspectOne(loader, inputs[i]));
    return [&show, inspection] { return show(*inspection); };
  });
  return absl::OkStatus();
}

}  // namespace profconv
