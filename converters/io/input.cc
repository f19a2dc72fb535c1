#include "converters/io/input.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"

namespace profconv {

absl::StatusOr<absl::string_view> Input::Peek(size_t size) {
  // The steps grow, so that a small input never pays for a large buffer.
  constexpr size_t kFirstStep = 4096;
  while (held_.size() - position_ < size && !ended_) {
    held_.erase(0, std::exchange(position_, 0));
    const size_t have = held_.size();
    held_.resize(std::min(size, std::max({kFirstStep, 4 * have, held_.capacity()})));
    const absl::StatusOr<size_t> count = ReadSource(&held_[have], held_.size() - have);
    held_.resize(have + count.value_or(0));
    RETURN_IF_ERROR(count.status());
  }
  return absl::string_view(held_).substr(position_, size);
}

absl::StatusOr<size_t> Input::Read(char* buffer, size_t size) {
  const size_t have = held_.copy(buffer, size, position_);
  position_ += have;
  ASSIGN_OR_RETURN(const size_t more, ReadSource(buffer + have, size - have));
  return have + more;
}

void Input::Unread(absl::string_view bytes) {
  if (bytes.size() <= position_) {
    position_ -= bytes.size();
    bytes.copy(&held_[position_], bytes.size());
  } else {
    held_.replace(0, std::exchange(position_, 0), bytes.data(), bytes.size());
  }
}

absl::StatusOr<std::string> Input::ReadAll(size_t limit, absl::string_view what,
                                           MemoryCharge& charge) {
  std::string bytes;
  for (size_t step = 4096;; step = std::min(step * 2, size_t{1} << 20)) {
    const size_t have = bytes.size();
    // Growth stops at the limit, so that a refusal does not first need twice as much.
    step = std::min(step, limit + 1 - have);
    RETURN_IF_ERROR(charge.Add(step));
    // Pages that are not written cost nothing, and each growth copies all.
    if (have + step > bytes.capacity())
      bytes.reserve(std::bit_ceil(have + step) * (have < size_t{16} << 20 ? 8 : 1));
    bytes.resize(have + step);
    ASSIGN_OR_RETURN(const size_t count, Read(&bytes[have], step));
    bytes.resize(have + count);
    if (bytes.size() > limit) {
      return InputError(absl::StrCat(what, " is larger than ", (limit + 1) >> 20, " MiB"));
    }
    if (count < step) return bytes;
  }
}

absl::StatusOr<size_t> Input::ReadSource(char* buffer, size_t size) {
  if (memory_ != nullptr) RETURN_IF_ERROR(memory_->Check());
  size_t done = 0;
  while (done < size && !ended_) {
    ASSIGN_OR_RETURN(const size_t count, source_->Read(buffer + done, size - done));
    ended_ = count == 0;
    done += count;
  }
  return done;
}

}  // namespace profconv
