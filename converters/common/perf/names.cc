#include "converters/common/perf/names.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/path.h"
#include "converters/model/profile.h"
#include "converters/text/words.h"

namespace profconv::perf {

absl::string_view UnitOfEvent(absl::string_view event) {
  const absl::string_view name = event.substr(0, event.find_first_of(":/"));
  return name == "cpu-clock" || name == "task-clock" || name == "offcpu-time" ? "nanoseconds"
                                                                              : "count";
}

bool IsKernel(absl::string_view binary, uint64_t address) {
  // Brackets mark the kernel and its modules, but also memory that has no file.
  constexpr absl::string_view kUserMemory[] = {"[vdso", "[vsyscall]", "[heap]",   "[stack",
                                               "[anon", "[JIT]",      "[uprobes]"};
  for (const absl::string_view prefix : kUserMemory) {
    if (absl::StartsWith(binary, prefix)) return false;
  }
  if (address >= 0xffff'0000'0000'0000) return true;
  if (absl::StartsWith(binary, "[")) return binary != "[unknown]";
  const absl::string_view file = BaseName(binary);
  return absl::StartsWith(file, "vmlinux") || absl::EndsWith(file, ".ko") ||
         absl::StrContains(file, ".ko.");
}

std::string UnresolvedName(absl::string_view binary) {
  const absl::string_view file = BaseName(absl::StripSuffix(binary, " (deleted)"));
  if (file.empty()) return std::string(kUnknown);
  return file[0] == '[' ? std::string(file) : absl::StrCat("[", file, "]");
}

absl::string_view WithoutOffset(absl::string_view name) {
  size_t end = name.size();
  while (end > 0 && IsHexDigit(name[end - 1])) --end;
  const bool has_offset = end < name.size() && end > 3 && name.substr(end - 3, 3) == "+0x";
  return has_offset ? name.substr(0, end - 3) : name;
}

}  // namespace profconv::perf
