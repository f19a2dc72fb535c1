// A file has no version, and versions 1.8 and 1.9 give the fields of a sample other numbers. Read
// by the wrong ones, a file may well parse, with the indexes of attributes as its weights.
#pragma once

#include <cstdint>

#include "converters/formats/otlp/dictionary.h"

namespace profconv::otlp {

struct SampleLayout {
  uint64_t attributes, link, values;
};
inline constexpr SampleLayout kCurrentLayout{sample::kAttributes, sample::kLink, sample::kValues};

// The layout that all samples of a ProfilesData fit. An error if neither does, or if both do and
// give different results.
absl::StatusOr<SampleLayout> FindLayout(const Message& message, const Dictionary& tables);

}  // namespace profconv::otlp
