#include "converters/transforms/rename.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/status.h"
#include "converters/model/rows.h"
#include "converters/model/short_name.h"
#include "converters/transforms/tables.h"

namespace profconv {

void ShortenNames(Profile& profile) {
  ir::Functions& table = *profile.mutable_data().mutable_functions();
  std::vector<StringId> shortened(profile.string_count());
  for (int row = 1; row < table.name_size(); ++row) {
    const StringId name = table.name(row) != 0 ? table.name(row) : table.system_name(row);
    if (name == 0) continue;
    if (shortened[name] == 0) {
      const std::string text = ShortName(profile.string(name));
      shortened[name] = text == profile.string(name) ? name : AppendString(text, profile);
    }
    if (shortened[name] != name) table.set_name(row, shortened[name]);
  }
}

absl::Status NameLines(Profile& profile) {
  ir::Functions& functions = *profile.mutable_data().mutable_functions();
  absl::flat_hash_map<std::pair<FunctionId, int64_t>, FunctionId> lines;
  for (LocationId id = 1; id < profile.location_count(); ++id) {
    const Location location = profile.location(id);
    if (location.function == 0 || location.line <= 0) continue;
    const auto [line, added] =
        lines.try_emplace({location.function, location.line}, profile.function_count());
    if (added) {
      Function function = profile.function(location.function);
      const absl::string_view file = absl::StripPrefix(profile.string(function.file), "./");
      const std::string name = absl::StrCat(profile.FrameName(id), " ", file, ":", location.line);
      function.name = AppendString(name, profile);
      AppendRow(function, functions);
    }
    profile.mutable_data().mutable_locations()->set_function(static_cast<int>(id), line->second);
  }
  if (!lines.empty()) return absl::OkStatus();
  return InputError("no frame has a line number; `perf script -F +srcline` prints them");
}

}  // namespace profconv
