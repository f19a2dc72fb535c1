// The first half of every command: from inputs to profiles. Any number of threads may call these at
// once. Each error names its input. `memory` is the job's budget, and is granted the inputs' size.

#pragma once
#include <functional>

#include "absl/types/span.h"
#include "converters/commands/plan.h"

namespace profconv {

// Tells the observer how much there is to read.
void AnnounceInputs(const Plan& plan, absl::Span<const InputFile> files);

// Applies no steps. If every section is asked for, the result has them all.
absl::StatusOr<ReadResult> ReadInput(const Plan& plan, const InputFile& file, MemoryBudget& memory);

// Applies all steps of the plan. If every section is asked for, they are merged.
absl::StatusOr<ReadResult> LoadInput(const Plan& plan, const InputFile& file, MemoryBudget& memory);

// Gets each input of a merge, with its index, before it is added.
using InputHook = std::function<absl::Status(size_t, Profile&)>;

// Reads inputs on all threads, applies the steps for each input, and adds them up in their order.
// The observer gets each input's outcome.
absl::StatusOr<Profile> MergeInputs(const Plan& plan, absl::Span<const InputFile> files,
                                    MemoryBudget& memory, Conversion& conversion,
                                    const InputHook& hook = nullptr);

}  // namespace profconv
