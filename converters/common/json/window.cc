#include "converters/common/json/window.h"

#include <algorithm>
#include <cstring>

#include "converters/base/limits.h"
#include "converters/base/status.h"

namespace profconv::json {

Place Window::PlaceOf(size_t offset_in_text) {
  place_ = place_.After({&buffer_[placed_], start_ - placed_});
  placed_ = start_;
  return place_.After(text().substr(0, offset_in_text));
}

bool Window::Extend() {
  if (ended_ || !failure_.ok()) return false;
  const size_t held = end_ - start_;
  place_ = PlaceOf(0);
  discarded_ = offset();
  std::memmove(&buffer_[1], &buffer_[start_], held);
  placed_ = start_ = 1;
  end_ = start_ + held;

  // Doubling keeps the time linear where a long value is scanned again after each step.
  const size_t step = std::min(std::max(kStepBytes, held), kMaxMessageBytes - held);
  if (step == 0) failure_ = InputError(place_.line, "a value in the JSON is larger than 2 GiB");
  const size_t size = std::max(buffer_.size(), end_ + step + kPadding);
  failure_.Update(charge_.Set(size));
  if (!failure_.ok()) return false;
  buffer_.resize(size);
  const absl::StatusOr<size_t> count = input_.Read(&buffer_[end_], step);
  failure_ = count.status();
  end_ += count.value_or(0);
  ended_ = count.value_or(0) < step;
  return count.value_or(0) > 0;
}

bool Window::SkipBlanks() {
  do {
    for (; start_ < end_; ++start_) {
      const char next = buffer_[start_];
      if (next != ' ' && next != '\n' && next != '\r' && next != '\t') return true;
    }
  } while (Extend());
  return false;
}

}  // namespace profconv::json
