#include "converters/symbols/memory_map.h"

#include <algorithm>
#include <climits>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::symbols {

bool MemoryMap::IsHeading(absl::string_view line) {
  line = TrimLeft(line);
  return line == "MAPPED_LIBRARIES:" || line == "--- Memory map: ---";
}

bool MemoryMap::ReadLine(absl::string_view line) {
  absl::string_view range = TakeWord(line);
  if (const size_t equals = range.find("=/"); equals != range.npos && line.empty()) {
    variables_[range.substr(0, equals)] = std::string(range.substr(equals + 1, PATH_MAX));
    return true;
  }
  const bool is_brief = absl::ConsumeSuffix(&range, ":");
  const size_t dash = range.find('-');
  if (dash == range.npos) return false;
  const std::optional<uint64_t> start = ParseAddress(range.substr(0, dash));
  const std::optional<uint64_t> limit = ParseAddress(range.substr(dash + 1));
  if (!start.has_value() || !limit.has_value() || *limit <= *start) return false;

  MappedCode code{.start = *start, .limit = *limit};
  if (is_brief) {
    code.path = Expanded(TakeWord(line));
    absl::string_view word = TakeWord(line);
    if (absl::ConsumePrefix(&word, "(@")) {
      code.offset = ParseAddress(absl::StripSuffix(word, ")")).value_or(0);
      word = TakeWord(line);
    }
    if (IsHex(word)) code.build_id = std::string(word);
  } else {
    const absl::string_view permissions = TakeWord(line);
    const std::optional<uint64_t> offset = ParseAddress(TakeWord(line));
    if (permissions.size() != 4 || !offset.has_value()) return false;
    if (permissions[2] != 'x') return true;
    TakeWord(line);  // The device.
    code.offset = *offset;
    code.inode = ParseCount(TakeWord(line)).value_or(0);
    code.path = Expanded(TrimLeft(line));
  }
  code_[*start] = std::move(code);
  return true;
}

std::string MemoryMap::Expanded(absl::string_view path) const {
  if (!absl::StartsWith(path, "$")) return std::string(path);
  const size_t slash = std::min(path.find('/'), path.size());
  const auto variable = variables_.find(path.substr(1, slash - 1));
  if (variable == variables_.end()) return std::string(path);
  return absl::StrCat(variable->second, path.substr(slash));
}

}  // namespace profconv::symbols
