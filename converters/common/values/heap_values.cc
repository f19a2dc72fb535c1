#include "converters/common/values/heap_values.h"

#include <cmath>

#include "absl/strings/str_split.h"
#include "converters/text/numbers.h"

namespace profconv {

void AddHeapTypes(ProfileBuilder& builder, bool with_allocated) {
  if (with_allocated) {
    builder.AddSampleType("alloc_objects", "count");
    builder.AddSampleType("alloc_space", "bytes");
  }
  builder.AddSampleType("inuse_objects", "count");
  builder.AddSampleType("inuse_space", "bytes");
  builder.metadata().set_default_sample_type(builder.InternString("inuse_space"));
}

void SetHeapInterval(ProfileBuilder& builder, int64_t interval) {
  builder.SetPeriod("space", "bytes", interval);
}

double HeapScale(int64_t objects, int64_t bytes, int64_t interval) {
  if (objects == 0 || bytes == 0 || interval <= 1) return 1;
  const double size = static_cast<double>(bytes) / static_cast<double>(objects);
  return -1 / std::expm1(-size / static_cast<double>(interval));
}

std::optional<std::vector<int64_t>> ParseHeapNumbers(absl::string_view text) {
  std::vector<int64_t> numbers;
  for (const absl::string_view word :
       absl::StrSplit(text, absl::ByAnyChar(" \t:[]"), absl::SkipEmpty())) {
    const std::optional<int64_t> number = ParseCount(word);
    if (!number.has_value()) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

std::optional<int64_t> ScaledValue(double value) {
  if (!(value < static_cast<double>(INT64_MAX))) return std::nullopt;
  return static_cast<int64_t>(value);
}

}  // namespace profconv
