// The kinds of damage that repair undoes, and sets of them.

#pragma once

#include <cstdint>
#include <initializer_list>

namespace profconv {

enum class Repair : uint8_t {
  kQuotedPrintable,
  kColours,
  kMarkup,
  kSpaces,
  kLogPrefix,
  kFlattening,
  kQuoting,
};
inline constexpr int kRepairKinds = static_cast<int>(Repair::kQuoting) + 1;

class Repairs {
 public:
  constexpr Repairs() = default;
  constexpr Repairs(std::initializer_list<Repair> kinds) {
    for (const Repair kind : kinds) Add(kind);
  }

  constexpr void Add(Repair kind) { bits_ |= BitOf(kind); }
  constexpr bool Has(Repair kind) const { return (bits_ & BitOf(kind)) != 0; }
  constexpr Repairs Without(Repairs others) const {
    Repairs rest = *this;
    rest.bits_ &= ~others.bits_;
    return rest;
  }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr bool operator==(const Repairs&) const = default;

 private:
  static constexpr uint8_t BitOf(Repair kind) { return 1U << static_cast<int>(kind); }

  uint8_t bits_ = 0;
};

}  // namespace profconv
