#include "converters/commands/info.h"

#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "converters/base/status.h"
#include "converters/commands/loader.h"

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

absl::StatusOr<Inspection> Inspect(const std::string& input, const ConvertOptions& options,
                                   size_t top) {
  const InputFile file = InputFile::At(input);
  ASSIGN_OR_RETURN(const Loader loader,
                   Loader::Make(options, {.threads = true, .cpus = true}, {file}));
  Inspection inspection{.input = input};
  ASSIGN_OR_RETURN(inspection.reading, loader.Arranged(file));
  const Profile& profile = inspection.reading.profile;
  const std::vector<FunctionWeight> functions = WeighFunctions(profile, profile.default_type());
  inspection.top_self = Heaviest(functions, &FunctionWeight::self, top);
  inspection.top_total = Heaviest(functions, &FunctionWeight::total, top);
  inspection.labels = CountLabelValues(profile);
  return inspection;
}

}  // namespace profconv
