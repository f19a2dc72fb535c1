#include "converters/commands/info.h"

#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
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

}  // namespace

absl::string_view AccuracyName(const ir::SampleType& type) {
  if (type.accuracy() == ir::SampleType::INCLUSIVE) return "inclusive";
  return type.accuracy() == ir::SampleType::ESTIMATED ? "estimated" : "exact";
}

absl::StatusOr<Inspection> Inspect(const InputFile& input, const ConvertOptions& options,
                                   size_t top) {
  RETURN_IF_ERROR(CheckOptions(options));
  const Loader loader(options, {.threads = true, .cpus = true}, {input});
  MemoryBudget memory;
  Inspection inspection{.input = input.path};
  ASSIGN_OR_RETURN(inspection.input_read, loader.Arranged(input, memory));
  const Profile& profile = inspection.input_read.profile;
  RETURN_IF_ERROR(InFile(InputName(input.path), CheckRoomForNames(profile, memory)));
  const std::vector<FunctionWeight> functions = WeighFunctions(profile, profile.default_type());
  inspection.top_self = Heaviest(functions, &FunctionWeight::self, top);
  inspection.top_total = Heaviest(functions, &FunctionWeight::total, top);
  inspection.labels = CountLabelValues(profile);
  return inspection;
}

}  // namespace profconv
