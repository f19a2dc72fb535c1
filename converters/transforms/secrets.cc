#include "converters/transforms/secrets.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace profconv {
namespace {

constexpr uint64_t kLowestKernelAddress = 0xff00'0000'0000'0000;

// "hostname" for "# hostname : web1".
absl::string_view KeyOfHeaderLine(absl::string_view line) {
  return absl::StripAsciiWhitespace(absl::StripPrefix(line.substr(0, line.find(':')), "#"));
}

template <size_t N>
bool HasKeyAmong(absl::string_view line, const absl::string_view (&keys)[N]) {
  return std::find(keys, keys + N, KeyOfHeaderLine(line)) != keys + N;
}

void RemoveCommandLines(Profile& profile) {
  constexpr absl::string_view kHarmless[] = {
      "captured on",   "hostname",          "os release", "perf version", "arch",
      "nrcpus online", "nrcpus avail",      "cpudesc",    "cpuid",        "total memory",
      "creator",       "time_unit",         "Samples",    "Date/Time",    "OS Version",
      "Code Type",     "Total Lost Samples"};
  // A pprof file's comments are its author's, but converters copy a header into them.
  constexpr absl::string_view kCommandLines[] = {"cmdline", "cmd", "perf-command"};
  const auto erase_if = [&](auto& lines, const auto& is_secret) {
    lines.erase(std::remove_if(lines.begin(), lines.end(),
                               [&](StringId id) { return is_secret(profile.string(id)); }),
                lines.end());
  };
  ir::Metadata& metadata = profile.mutable_metadata();
  erase_if(*metadata.mutable_source_header(),
           [&](absl::string_view line) { return !HasKeyAmong(line, kHarmless); });
  erase_if(*metadata.mutable_comments(),
           [&](absl::string_view line) { return HasKeyAmong(line, kCommandLines); });
}

// OpenTelemetry describes a process with these.
void RemoveCommandLabels(Profile& profile) {
  const auto is_secret = [&](StringId key) {
    const absl::string_view name = profile.string(key);
    return name == "process.command_line" || name == "process.command_args" ||
           absl::StartsWith(name, "process.environment_variable");
  };
  const auto& keys = profile.data().label_sets().key();
  if (std::none_of(keys.begin(), keys.end(), is_secret)) return;
  profile.EditLabels([&](std::vector<Label>& labels) {
    std::erase_if(labels, [&](const Label& label) { return is_secret(label.key); });
  });
}

// py-spy --subprocesses makes a root frame of each command line: process 4711:"python app.py -v".
void RemoveArgumentsFromFrames(Profile& profile) {
  for (FunctionId id = 1; id < profile.function_count(); ++id) {
    const absl::string_view name = profile.string(profile.function(id).name);
    if (!absl::StartsWith(name, "process ") || !absl::EndsWith(name, "\"")) continue;
    const size_t end = name.find(' ', name.find(":\""));
    if (end != name.npos)
      profile.SetFunctionName(id, profile.AddString(absl::StrCat(name.substr(0, end), "\"")));
  }
}

// Where the kernel or a module is said to be, and the steps in which Linux moves it at each boot.
struct UsualPlace {
  uint64_t start;
  uint64_t alignment;
};

UsualPlace UsualPlaceOf(absl::string_view binary) {
  const bool is_module =
      !absl::StrContains(binary, "kallsyms") && !absl::StrContains(binary, "vmlinux");
  return is_module ? UsualPlace{0xffff'ffff'c000'0000, 1 << 12}
                   : UsualPlace{0xffff'ffff'8100'0000, 1 << 21};
}

void MoveKernelToUsualPlace(Profile& profile) {
  const ir::Locations& frames = profile.data().locations();
  std::vector<uint64_t> lowest(profile.mapping_count(), UINT64_MAX);
  std::vector<int> rows;
  for (int row = 1; row < frames.address_size(); ++row) {
    const uint64_t address = frames.address(row);
    if (address == 0 || (address < kLowestKernelAddress && (frames.marks(row) & ir::KERNEL) == 0))
      continue;
    // A frame that has neither a name nor a mapping's start has nothing but its address.
    if (frames.function(row) == 0 && profile.mapping(frames.mapping(row)).memory_start() == 0)
      continue;
    lowest[frames.mapping(row)] = std::min(lowest[frames.mapping(row)], address);
    rows.push_back(row);
  }
  std::vector<uint64_t> shifts(lowest.size());
  for (MappingId id = 0; id < lowest.size(); ++id) {
    ir::Mapping& mapping = profile.mutable_mapping(id);
    const uint64_t start = mapping.memory_start();
    if (lowest[id] == UINT64_MAX && start < kLowestKernelAddress) continue;
    const UsualPlace usual = UsualPlaceOf(profile.string(mapping.file()));
    shifts[id] =
        usual.start - (start != 0 ? start : lowest[id] / usual.alignment * usual.alignment);
    if (start == 0) continue;
    // perf writes the highest address as the kernel's end where it does not know that.
    constexpr uint64_t kLargestKernel = uint64_t{1} << 28;
    mapping.set_memory_limit(usual.start +
                             std::min(mapping.memory_limit() - start, kLargestKernel));
    mapping.set_memory_start(usual.start);
    if (mapping.file_offset() >= start) mapping.set_file_offset(mapping.file_offset() + shifts[id]);
  }
  for (const int row : rows) {
    Location frame = profile.location(row);
    frame.address += shifts[frame.mapping];
    profile.SetLocation(row, frame);
  }
}

}  // namespace

void RemoveSecrets(Profile& profile) {
  RemoveCommandLines(profile);
  RemoveCommandLabels(profile);
  RemoveArgumentsFromFrames(profile);
  MoveKernelToUsualPlace(profile);
}

}  // namespace profconv
