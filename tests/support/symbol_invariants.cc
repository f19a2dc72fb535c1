#include "tests/support/symbol_invariants.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "converters/base/demangle.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/formats/perf_data/jit_code.h"
#include "converters/model/short_name.h"
#include "converters/symbols/binary.h"
#include "converters/symbols/demangle.h"
#include "converters/symbols/kallsyms.h"
#include "converters/symbols/mapped_binary.h"
#include "converters/symbols/source_map.h"
#include "converters/symbols/unwinder.h"
#include "tests/support/expect.h"
#include "tests/support/memory_file.h"

namespace profconv::test {
namespace {

constexpr absl::string_view kBinaryPath = "/bin/program";
// The seeds of kallsyms, perf-map and jitdump have their functions around these.
constexpr uint64_t kAddresses[] = {0,         0x1000, 0x1010, 0x1040, 0x2000, 0xffff'ffff'8100'0010,
                                   UINT64_MAX};

// Offsets in the file's code. They differ with the file's size, so that all are tried in time.
std::vector<uint64_t> OffsetsInCode(const symbols::ElfFile& file) {
  constexpr size_t kMostOffsets = 12;
  constexpr uint64_t kOffsetsInSection = 6;
  std::vector<uint64_t> offsets;
  for (const symbols::Section& section : file.sections()) {
    if ((section.header.sh_flags & SHF_EXECINSTR) == 0) continue;
    const uint64_t step = section.header.sh_size / kOffsetsInSection + 1;
    for (uint64_t at = file.size() % step;
         at < section.header.sh_size && offsets.size() < kMostOffsets; at += step)
      offsets.push_back(section.header.sh_offset + at);
  }
  offsets.push_back(file.header().e_entry);
  return offsets;
}

// To a few inputs, every path leads to the input itself, so that it is also its own debug file.
// Mapping a file is too slow to do for all.
MemoryHost HostOfBinary(absl::string_view bytes) {
  if (bytes.size() % 16 != 0) bytes = {};
  return MemoryHost([bytes](absl::string_view) { return bytes; });
}

absl::Status CheckFrames(absl::Span<const symbols::SourceFrame> frames) {
  for (const symbols::SourceFrame& frame : frames) {
    RETURN_IF_ERROR(Expect(!frame.function.empty(), "a frame has no name"));
    RETURN_IF_ERROR(Expect(frame.line >= 0 && frame.start_line >= 0, "a line is negative"));
    // This reads both texts, so that the sanitizer sees one that has been freed.
    RETURN_IF_ERROR(Expect(!absl::StrContains(absl::StrCat(frame.function, frame.file), '\0'),
                           "a name runs past its end"));
  }
  return absl::OkStatus();
}

absl::Status CheckWalk(const symbols::Architecture& machine, const symbols::UnwindRule* rule,
                       absl::string_view stack) {
  using Step = symbols::Unwinder::Step;
  symbols::Registers registers;
  for (int number = 0; number < symbols::kRegisterCount; ++number)
    registers.Set(number, number == machine.sp ? 0 : 16);
  symbols::Unwinder unwinder(machine, registers, stack);
  // At least every second step goes up the stack.
  for (size_t steps = 0; steps <= 2 * stack.size() + 2; ++steps) {
    const Step step = rule != nullptr ? unwinder.Follow(*rule) : unwinder.FollowFramePointer();
    if (step != Step::kCaller) return absl::OkStatus();
  }
  return absl::InternalError("a walk up the stack does not end");
}

absl::Status CheckJitCode(const perf_data::JitCode& code) {
  for (const uint64_t address : kAddresses) {
    for (const uint64_t time : {0, 150}) {
      const perf_data::JitCode::Answer answer = code.Find(address, time);
      RETURN_IF_ERROR(Expect(answer.until > time, "code is replaced before it is sampled"));
      RETURN_IF_ERROR(Expect(answer.name.empty() || !code.empty(), "a name comes from nowhere"));
      const std::optional<symbols::UnwindRule> rule = code.RuleAt(address, time);
      if (rule.has_value())
        RETURN_IF_ERROR(CheckWalk(symbols::kX64, &*rule, std::string(32, '\1')));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckElf(absl::string_view bytes) {
  std::unique_ptr<symbols::ElfFile> file = symbols::ElfFile::CopyOf(bytes);
  if (file == nullptr) return absl::OkStatus();
  const std::vector<uint64_t> offsets = OffsetsInCode(*file);
  const MemoryHost host = HostOfBinary(bytes);
  const symbols::Finder finder(host);
  symbols::FindMappedBinary(finder, {.path = std::string(kBinaryPath)}, offsets, {});
  symbols::Binary binary(finder, kBinaryPath, std::move(file), {.lines = true, .inlines = true});
  binary.AddressOf("_text");
  for (const uint64_t offset : offsets) RETURN_IF_ERROR(CheckFrames(binary.AtOffset(offset)));
  return absl::OkStatus();
}

absl::Status CheckUnwinding(absl::string_view bytes) {
  constexpr size_t kStackBytes = 64;
  std::unique_ptr<symbols::ElfFile> file = symbols::ElfFile::CopyOf(bytes);
  if (file == nullptr) return absl::OkStatus();
  const std::vector<uint64_t> offsets = OffsetsInCode(*file);
  const symbols::Architecture& machine = file->header().e_machine == EM_AARCH64 ? symbols::kArm64
                                         : file->header().e_machine == EM_386   ? symbols::kX86
                                                                                : symbols::kX64;
  const MemoryHost host = HostOfBinary(bytes);
  const symbols::Finder finder(host);
  symbols::UnwindRules rules(finder, std::string(kBinaryPath), std::move(file));
  // The end of the input is the stack, at address 0.
  const absl::string_view stack = bytes.substr(bytes.size() - std::min(bytes.size(), kStackBytes));
  for (const uint64_t offset : offsets)
    RETURN_IF_ERROR(CheckWalk(machine, rules.At(offset), stack));
  return absl::OkStatus();
}

absl::Status CheckKallsyms(absl::string_view bytes) {
  const MemoryHost host([bytes](absl::string_view) { return bytes; });
  const std::unique_ptr<symbols::Kallsyms> list = symbols::Kallsyms::Read(host, "kallsyms");
  if (list == nullptr) return absl::OkStatus();
  for (const uint64_t address : kAddresses) {
    const symbols::Kallsyms::Symbol* before = list->Find(address);
    const symbols::Kallsyms::Symbol* after = list->From(address);
    RETURN_IF_ERROR(Expect(before != nullptr || after != nullptr, "the list is empty"));
    RETURN_IF_ERROR(Expect((before == nullptr || before->address <= address) &&
                               (after == nullptr || after->address >= address),
                           "the list is out of order"));
    if (before == nullptr) continue;
    RETURN_IF_ERROR(Expect(!before->name.empty(), "a symbol has no name"));
    RETURN_IF_ERROR(Expect(!before->module.empty() || list->AddressOf(before->name).has_value(),
                           "a symbol is not found by its name"));
  }
  return absl::OkStatus();
}

absl::Status CheckPerfMap(absl::string_view bytes) {
  return CheckJitCode(perf_data::JitCode::FromMap(bytes));
}

absl::Status CheckJitDump(absl::string_view bytes) {
  return CheckJitCode(perf_data::JitCode::FromDump(MemoryFile(bytes), bytes.size() % 2 == 0));
}

absl::Status CheckSourceMap(absl::string_view bytes) {
  Input input(MemorySource(bytes));
  MemoryBudget memory;
  const absl::StatusOr<symbols::SourceMap> map = symbols::SourceMap::Read(input, memory);
  for (int64_t line = 0; map.ok() && line < 4; ++line) {
    for (const symbols::SourceMap::Segment& segment : map->UpTo(line, 100)) {
      RETURN_IF_ERROR(
          Expect(segment.line == line && segment.column <= 100, "a segment is out of place"));
      RETURN_IF_ERROR(Expect(segment.source < std::ssize(map->sources()) &&
                                 segment.name < std::ssize(map->names()) &&
                                 (segment.name < 0 || segment.source >= 0),
                             "an index leads nowhere"));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckName(absl::string_view name) {
  RETURN_IF_ERROR(Expect(symbols::Demangle(name).empty() == name.empty() &&
                             symbols::DemangleJava(name).empty() == name.empty(),
                         "demangling leaves no name"));
  DemangleSymbol(std::string(name), Parameters::kKept);
  RETURN_IF_ERROR(Expect(ShortName(name).empty() == name.empty(), "the short name is empty"));
  const std::string text = ValidUtf8(name);
  const size_t room = name.size() % 23;
  const std::string fitted = FitName(text, room);
  RETURN_IF_ERROR(Expect(CountCharacters(fitted) <= room, "a cut name does not fit"));
  return Expect(ValidUtf8(fitted) == fitted, "a name is cut inside a character");
}

}  // namespace profconv::test
