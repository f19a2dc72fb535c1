#include "converters/symbols/mapped_binary.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"

namespace profconv::symbols {
namespace {

// About one address of x86 code in 20 follows a call, so three rarely do by chance.
constexpr size_t kCallsThatProve = 3;
// An unwinder that follows frame pointers now and then takes other data for a return address.
constexpr size_t kReturnsPerMiss = 100;
constexpr size_t kCodeAround = 9;

// The length of `call *operand`, from the ModRM byte after its opcode and the SIB byte after that.
size_t LengthOfIndirectCall(uint8_t modrm, uint8_t sib) {
  const int mode = modrm >> 6;
  const bool has_sib = mode != 3 && (modrm & 7) == 4;
  const bool is_absolute = mode == 0 && ((has_sib ? sib : modrm) & 7) == 5;
  const size_t displacement = mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0;
  return (has_sib ? 3 : 2) + displacement;
}

// `code` has kCodeAround bytes on each side of the return address.
bool FollowsX86Call(absl::string_view code) {
  const auto back = [&](size_t count) { return static_cast<uint8_t>(code[kCodeAround - count]); };
  if (back(5) == 0xe8) return true;
  for (size_t length = 2; length <= 7; ++length) {
    if (back(length) == 0xff && (back(length - 1) >> 3 & 7) == 2 &&
        LengthOfIndirectCall(back(length - 1), back(length - 2)) == length)
      return true;
  }
  // A signal handler returns to `mov $15, %rax; syscall`, which nothing calls.
  return absl::StartsWith(code.substr(kCodeAround),
                          absl::string_view("\x48\xc7\xc0\x0f\0\0\0\x0f\x05", 9));
}

bool FollowsArm64Call(absl::string_view code) {
  uint32_t word = 0;
  for (size_t back = 1; back <= 4; ++back)
    word = word << 8 | static_cast<uint8_t>(code[kCodeAround - back]);
  return (word & 0xfc000000) == 0x94000000 || (word & 0xfefff000) == 0xd63f0000;  // BL, BLR.
}

bool HasKnownCalls(const ElfFile& file) {
  const int machine = file.header().e_machine;
  return machine == EM_X86_64 || machine == EM_386 || machine == EM_AARCH64;
}

bool FollowsCall(const ElfFile& file, uint64_t offset) {
  char bytes[2 * kCodeAround];
  if (!HasKnownCalls(file) || !file.ReadAt(offset - kCodeAround, bytes, sizeof bytes)) return false;
  const absl::string_view code(bytes, sizeof bytes);
  return file.header().e_machine == EM_AARCH64 ? FollowsArm64Call(code) : FollowsX86Call(code);
}

}  // namespace

bool IsOtherBuild(const ElfFile& file, absl::Span<const uint64_t> offsets,
                  absl::Span<const uint64_t> returns) {
  const size_t in_code = absl::c_count_if(offsets, [&](uint64_t at) { return file.IsCode(at); });
  if (2 * in_code < offsets.size()) return true;
  if (returns.size() < kCallsThatProve || !HasKnownCalls(file)) return false;
  // Signals and chains without frame pointers leave other addresses too, but not as the rule.
  const size_t calls =
      absl::c_count_if(returns, [&](uint64_t at) { return FollowsCall(file, at); });
  return 4 * calls < returns.size();
}

std::unique_ptr<Binary> FindMappedBinary(const Finder& finder, const MappedCode& code,
                                         absl::Span<const uint64_t> returns, Wanted wanted) {
  if (!code.build_id.empty()) return Binary::Find(finder, code.path, code.build_id, wanted);
  if (!absl::StartsWith(code.path, "/")) return nullptr;
  for (std::unique_ptr<ElfFile>& elf :
       std::array{finder.Open(code.path), finder.ByName(code.path)}) {
    if (elf == nullptr) continue;
    const size_t calls = std::count_if(returns.begin(), returns.end(), [&](uint64_t address) {
      return FollowsCall(*elf, address - code.start + code.offset);
    });
    if (returns.size() - calls > returns.size() / kReturnsPerMiss) continue;
    if (calls >= kCallsThatProve || elf->file()->facts().identity.second == code.inode)
      return std::make_unique<Binary>(finder, code.path, std::move(elf), wanted);
  }
  return nullptr;
}

}  // namespace profconv::symbols
