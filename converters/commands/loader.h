// The first half of every command: from inputs to transformed profiles. Each error names its input.

#pragma once

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/commands/inputs.h"
#include "converters/commands/job.h"

namespace profconv {

// A usage error if the options name a format or an option that does not exist.
absl::Status CheckOptions(const ConvertOptions& options);

// Reads and transforms inputs, on any number of threads at once.
class Loader {
 public:
  // For a result with the detail `wanted`. `options` must outlive the loader. This shares the
  // threads out among the files, and tells the observer what is to come.
  Loader(const ConvertOptions& options, Detail wanted, absl::Span<const InputFile> files);

  // Each reads an input and applies the transformer's steps up to the one of its name. `memory` is
  // the budget of the job, and is granted the size of the input.
  absl::StatusOr<ReadResult> Selected(const InputFile& file, MemoryBudget& memory) const;
  absl::StatusOr<ReadResult> Filtered(const InputFile& file, MemoryBudget& memory) const;
  absl::StatusOr<ReadResult> Arranged(const InputFile& file, MemoryBudget& memory) const;
  // The last step, for a profile that is the whole result and so must not be empty.
  absl::Status ArrangeResult(Profile& profile, MemoryBudget& memory) const;

  const ConvertOptions& options() const { return options_; }
  const Transformer& transformer() const { return transformer_; }
  Observer& observer() const;
  // How many inputs to read at once.
  int parallel_files() const { return parallel_files_; }

 private:
  absl::StatusOr<ReadResult> Read(const InputFile& file, MemoryBudget& memory) const;

  const ConvertOptions& options_;
  Transformer transformer_;
  ReadOptions read_;
  int parallel_files_ = 1;
};

// An error if the filters have left no samples.
absl::Status CheckSamplesLeft(const Profile& profile);

}  // namespace profconv
