// The values of heap profiles: their sample types, and the undoing of sampling.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/model/builder.h"

namespace profconv {

// Adds alloc_objects and alloc_space if `with_allocated`, then inuse_objects and inuse_space.
void AddHeapTypes(ProfileBuilder& builder, bool with_allocated);

// States that the heap was sampled once in `interval` bytes, on average.
void SetHeapInterval(ProfileBuilder& builder, int64_t interval);

// What the objects and bytes that were sampled at one stack must be multiplied by, to estimate all
// that were allocated there. An object of s bytes is sampled with the chance 1 - exp(-s /
// interval). With an interval of at most 1, every object was.
double HeapScale(int64_t objects, int64_t bytes, int64_t interval);

// The numbers of "12: 4800 [30: 12000]" or of "12 4800". Nothing if the text has anything else.
std::optional<std::vector<int64_t>> ParseHeapNumbers(absl::string_view text);

// A value that was scaled up, less its fraction. Nothing if it does not fit.
std::optional<int64_t> ScaledValue(double value);

}  // namespace profconv
