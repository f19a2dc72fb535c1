#include "converters/transforms/rename.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/status.h"
#include "converters/model/short_name.h"

namespace profconv {

void ShortenNames(Profile& profile) {
  std::vector<StringId> shortened(profile.string_count());
  for (FunctionId id = 1; id < profile.function_count(); ++id) {
    const Function function = profile.function(id);
    const StringId name = function.name != 0 ? function.name : function.system_name;
    if (name == 0) continue;
    if (shortened[name] == 0) {
      const std::string text = ShortName(profile.string(name));
      shortened[name] = text == profile.string(name) ? name : profile.AddString(text);
    }
    if (shortened[name] != name) profile.SetFunctionName(id, shortened[name]);
  }
}

absl::Status NameLines(Profile& profile) {
  absl::flat_hash_map<std::pair<FunctionId, int64_t>, FunctionId> lines;
  for (LocationId id = 1; id < profile.location_count(); ++id) {
    Location location = profile.location(id);
    if (location.function == 0 || location.line <= 0) continue;
    const auto [line, added] =
        lines.try_emplace({location.function, location.line}, profile.function_count());
    if (added) {
      Function function = profile.function(location.function);
      const absl::string_view file = absl::StripPrefix(profile.string(function.file), "./");
      const std::string name = absl::StrCat(profile.FrameName(id), " ", file, ":", location.line);
      function.name = profile.AddString(name);
      profile.AddFunction(function);
    }
    location.function = line->second;
    profile.SetLocation(id, location);
  }
  if (!lines.empty()) return absl::OkStatus();
  return InputError("no frame has a line number; `perf script -F +srcline` prints them");
}

}  // namespace profconv
