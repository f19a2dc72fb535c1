// Every section of an input, for ReadOptions::kEverySection.

#pragma once

#include <cstddef>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/commands/plan.h"

namespace profconv {

struct SectionProfile {
  size_t number = 0;  // From 1.
  const Format* format = nullptr;
  absl::StatusOr<Profile> profile;
  Diagnostics diagnostics;
};

// Moves the profiles and diagnostics of all sections out of `result`, in the order of the input.
std::vector<SectionProfile> TakeSections(ReadResult& result);

// Adds the section's number to the message of an error.
absl::Status InSection(const SectionProfile& section, const absl::Status& status);

// Makes result.profile the sum of the sections of one format, each after the steps for an
// input. Where there are several formats, it is the one that has the most lines.
absl::Status MergeSections(const Plan& plan, const InputFile& file, ReadResult& result,
                           MemoryBudget& memory);

}  // namespace profconv
