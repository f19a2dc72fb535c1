#pragma once

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/commands/loader.h"

namespace profconv {

// Reads and filters inputs on all threads, and adds them up in their order. Each input has a budget
// of its own, and `memory` is granted the size of all. The observer gets each input's outcome.
absl::StatusOr<Profile> MergeInputs(absl::Span<const InputFile> inputs, const Loader& loader,
                                    MemoryBudget& memory, Conversion& conversion);

}  // namespace profconv
