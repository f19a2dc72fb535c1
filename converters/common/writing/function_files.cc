#include "converters/common/writing/function_files.h"

#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace profconv {

std::vector<StringId> FilesOfFunctions(const Profile& profile) {
  std::vector<StringId> files(profile.location_count());
  std::vector<LocationId> by_line;
  absl::flat_hash_set<std::tuple<StringId, StringId, int64_t>> lines;
  absl::flat_hash_map<std::pair<StringId, StringId>, int64_t> counts;
  absl::flat_hash_map<StringId, StringId> most;  // By the function's name.
  for (LocationId id = 1; id < files.size(); ++id) {
    const Location frame = profile.location(id);
    const Function function = profile.function(frame.function);
    files[id] = function.file;
    if ((frame.marks & ir::FILE_OF_LINE) == 0) continue;
    by_line.push_back(id);
    if (function.file == 0 || !lines.emplace(function.name, function.file, frame.line).second)
      continue;
    ++counts[{function.name, function.file}];
    const auto rank = [&](StringId file) {
      return std::pair(counts[{function.name, file}], profile.string(file));
    };
    if (StringId& best = most[function.name]; rank(function.file) > rank(best))
      best = function.file;
  }
  for (const LocationId id : by_line)
    files[id] = most[profile.function(profile.location(id).function).name];
  return files;
}

}  // namespace profconv
