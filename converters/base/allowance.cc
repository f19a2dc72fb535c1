#include "converters/base/allowance.h"

#include <cstdlib>
#include <utility>

#include "converters/base/escape.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"

namespace profconv {
namespace {

thread_local Allowance* current_allowance = nullptr;

}  // namespace

Allowance::Scope::Scope(Allowance* allowance)
    : outer_(std::exchange(current_allowance, allowance)) {}

Allowance::Scope::~Scope() { current_allowance = outer_; }

Allowance::Allowance(absl::string_view name, uint64_t stored_bytes)
    : name_(Printable(name)), stored_bytes_(stored_bytes) {}

Allowance* Allowance::Current() { return current_allowance; }

absl::Status Allowance::Check(uint64_t more) {
  const Allowance* allowance = current_allowance;
  if (allowance == nullptr || allowance->used_ + static_cast<int64_t>(more) <= allowance->limit())
    return absl::OkStatus();
  return InputError(kSpent);
}

bool Allowance::Count(int64_t bytes) {
  // Threads share the count, so each adds its own up first.
  constexpr int64_t kStep = 64 << 10;
  thread_local int64_t uncounted = 0;
  uncounted += bytes;
  return std::abs(uncounted) < kStep || (used_ += std::exchange(uncounted, 0)) <= 3 * limit();
}

int64_t Allowance::limit() const {
  return static_cast<int64_t>(kAllowanceBytes + kAllowancePerStoredByte * stored_bytes_);
}

}  // namespace profconv
