// Finds the profiles in a text, wherever they start, in one pass.

#pragma once

#include "absl/status/statusor.h"
#include "converters/engine/read.h"
#include "converters/io/input.h"

namespace profconv {

// With `only`, sections of other formats are taken for prose.
absl::StatusOr<ReadResult> ReadSections(Input& input, const Format* only,
                                        const ReadOptions& options, MemoryBudget& memory);

}  // namespace profconv
