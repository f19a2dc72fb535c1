#include "converters/symbols/unwinder.h"

#include <dwarf.h>

#include <bit>
#include <cstring>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace profconv::symbols {
namespace {

// The operators that compilers and glibc use in unwind tables.
std::optional<uint64_t> Combine(uint8_t operation, uint64_t a, uint64_t b) {
  switch (operation) {
    case DW_OP_plus:
      return a + b;
    case DW_OP_minus:
      return a - b;
    case DW_OP_mul:
      return a * b;
    case DW_OP_and:
      return a & b;
    case DW_OP_or:
      return a | b;
    case DW_OP_shl:
      return b < 64 ? a << b : 0;
    case DW_OP_shr:
      return b < 64 ? a >> b : 0;
    case DW_OP_ge:
      return static_cast<int64_t>(a) >= static_cast<int64_t>(b);
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<uint64_t> Unwinder::Load(uint64_t address) const {
  const uint64_t at = address - start_;
  if (at > stack_.size() || stack_.size() - at < machine_.word_bytes) return std::nullopt;
  uint64_t word = 0;
  if (machine_.word_bytes == 8) {
    std::memcpy(&word, stack_.data() + at, 8);
  } else {
    std::memcpy(&word, stack_.data() + at, 4);
  }
  return std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
}

std::optional<uint64_t> Unwinder::Evaluate(const Expression& expression,
                                           std::optional<uint64_t> cfa) const {
  absl::InlinedVector<uint64_t, 8> values;
  bool is_place = cfa.has_value();
  const auto pop = [&]() -> std::optional<uint64_t> {
    if (values.empty()) return std::nullopt;
    const uint64_t top = values.back();
    values.pop_back();
    return top;
  };
  const auto register_plus = [&](uint64_t number, uint64_t offset) -> std::optional<uint64_t> {
    if (!registers_.Has(number)) return std::nullopt;
    return registers_.values[number] + offset;
  };
  for (const Dwarf_Op& step : expression) {
    const uint8_t atom = step.atom;
    std::optional<uint64_t> result;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
      result = atom - DW_OP_lit0;
    } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
      result = step.number;
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
      result = register_plus(atom - DW_OP_breg0, step.number);
    } else if (atom == DW_OP_bregx || atom == DW_OP_regx) {
      result = register_plus(step.number, atom == DW_OP_bregx ? step.number2 : 0);
      is_place &= atom == DW_OP_bregx;
    } else if (atom == DW_OP_call_frame_cfa) {
      result = cfa;
    } else if (const std::optional<uint64_t> top = pop(); !top.has_value()) {
      return std::nullopt;
    } else if (atom == DW_OP_drop) {
      continue;
    } else if (atom == DW_OP_stack_value) {
      result = top;
      is_place = false;
    } else if (atom == DW_OP_deref) {
      result = Load(*top);
    } else if (atom == DW_OP_plus_uconst) {
      result = *top + step.number;
    } else if (const std::optional<uint64_t> below = pop()) {
      result = Combine(atom, *below, *top);
    }
    if (!result.has_value()) return std::nullopt;
    values.push_back(*result);
  }
  const std::optional<uint64_t> top = pop();
  return top.has_value() && is_place ? Load(*top) : top;
}

Unwinder::Step Unwinder::Follow(const UnwindRule& rule) {
  if (rule.outermost) return Step::kOutermost;
  if (rule.cfa_expression.empty() && !registers_.Has(rule.cfa_register))
    return FollowFramePointer();
  const std::optional<uint64_t> cfa = rule.cfa_expression.empty()
                                          ? registers_.values[rule.cfa_register] + rule.cfa_offset
                                          : Evaluate(rule.cfa_expression, std::nullopt);
  if (!cfa.has_value() || *cfa < floor_ || *cfa - start_ > stack_.size()) return Step::kLost;
  // A leaf may have no frame. Two in a row would be a loop.
  if (std::exchange(stood_still_, *cfa == floor_) && stood_still_) return Step::kLost;
  floor_ = *cfa;

  if (!rule.computed.empty()) {
    Registers callers = registers_;
    for (const UnwindRule::Computed& entry : rule.computed)
      callers.Set(entry.number, Evaluate(entry.expression, cfa));
    registers_ = callers;
  }
  for (const UnwindRule::Saved& entry : rule.saved) {
    // An epilogue has popped what is below the stack pointer, though the rule still lists it.
    const uint64_t slot = *cfa + entry.offset;
    if (slot >= start_ || entry.number == rule.return_register)
      registers_.Set(entry.number, Load(slot));
  }
  if (!registers_.Has(rule.return_register)) return Step::kLost;
  registers_.Set(machine_.sp, cfa);
  registers_.Set(machine_.pc, registers_.values[rule.return_register] & machine_.address_mask);
  return pc() == 0 ? Step::kOutermost : Step::kCaller;
}

Unwinder::Step Unwinder::FollowFramePointer() {
  const uint64_t frame = registers_.values[machine_.fp];
  const std::optional<uint64_t> callers_frame = Load(frame);
  const std::optional<uint64_t> address = Load(frame + machine_.word_bytes);
  if (frame < floor_ || !callers_frame.has_value() || !address.has_value()) return Step::kLost;
  floor_ = frame + 2 * machine_.word_bytes;
  registers_.known = 0;
  registers_.Set(machine_.fp, callers_frame);
  registers_.Set(machine_.pc, *address & machine_.address_mask);
  if (machine_.fp_gives_sp) registers_.Set(machine_.sp, floor_);
  return Step::kCaller;
}

}  // namespace profconv::symbols
