// Walks up a copy of a thread's stack. The machine that is unwound need not be this one.

#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"
#include "converters/symbols/unwind_rules.h"

namespace profconv::symbols {

// All are little-endian, and keep the caller's frame pointer and the return address side by side.
struct Architecture {
  size_t word_bytes;
  int pc, sp, fp;         // Numbers of registers.
  uint64_t address_mask;  // Removes the signature from a return address.
  // Whether the frame pointer is at the top of its frame, and so tells the caller's stack pointer.
  bool fp_gives_sp;
};

inline constexpr Architecture kX64 = {8, 16, 7, 6, UINT64_MAX, true};
inline constexpr Architecture kX86 = {4, 8, 4, 5, UINT32_MAX, true};
inline constexpr Architecture kArm64 = {8, 32, 31, 29, (uint64_t{1} << 48) - 1, false};

struct Registers {
  bool Has(uint64_t number) const { return number < kRegisterCount && (known >> number & 1) != 0; }
  void Set(int number, std::optional<uint64_t> value) {
    values[number] = value.value_or(0);
    known = (known & ~(uint64_t{1} << number)) | uint64_t{value.has_value()} << number;
  }

  std::array<uint64_t, kRegisterCount> values{};
  uint64_t known = 0;  // A bit for each.
};

class Unwinder {
 public:
  enum class Step {
    kCaller,     // pc() is now in the caller.
    kOutermost,  // The frame was the thread's first.
    kLost,       // The copy ends here, or nothing says where the caller is.
  };

  // `stack` is the memory from the stack pointer up.
  Unwinder(const Architecture& machine, const Registers& registers, absl::string_view stack)
      : machine_(machine),
        registers_(registers),
        stack_(stack),
        start_(registers.values[machine.sp]),
        floor_(start_) {}

  uint64_t pc() const { return registers_.values[machine_.pc]; }

  Step Follow(const UnwindRule& rule);
  // For code that has no rule, such as a JIT's.
  Step FollowFramePointer();

 private:
  std::optional<uint64_t> Load(uint64_t address) const;
  // The value of a DWARF expression. With a CFA it is a register's, and gives a place unless it
  // says otherwise.
  std::optional<uint64_t> Evaluate(const Expression& expression, std::optional<uint64_t> cfa) const;

  const Architecture& machine_;
  Registers registers_;
  absl::string_view stack_;
  uint64_t start_;
  uint64_t floor_;  // No caller's frame is below this.
  bool stood_still_ = false;
};

}  // namespace profconv::symbols
