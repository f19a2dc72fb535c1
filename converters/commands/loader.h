// The first half of every command: from inputs to transformed profiles. Each error names its input.

#pragma once

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/commands/inputs.h"
#include "converters/commands/job.h"

namespace profconv {

// A usage error if the options name a format or an option that does not exist, or have no
// valid rate.
absl::Status CheckOptions(const ConvertOptions& options);

// An input, and how it was sampled.
struct Loaded {
  ReadResult read;
  Sampling sampling;
};

// Reads and transforms inputs, on any number of threads at once.
class Loader {
 public:
  // `options` must outlive the loader. The constructor shares the threads out among the files, and
  // tells the observer how much there is to read.
  Loader(const ConvertOptions& options, const Purpose& purpose, absl::Span<const InputFile> files);

  // These read an input, and apply none, one, two or all three of the Transformer's steps. `memory`
  // is the budget of the job, and is granted the size of the input. If every section is asked for,
  // Read() gives them all, and the others merge them.
  absl::StatusOr<ReadResult> Read(const InputFile& file, MemoryBudget& memory) const;
  absl::StatusOr<Loaded> Selected(const InputFile& file, MemoryBudget& memory) const;
  absl::StatusOr<Loaded> Filtered(const InputFile& file, MemoryBudget& memory) const;
  absl::StatusOr<ReadResult> Arranged(const InputFile& file, MemoryBudget& memory) const;

  // Single steps, whose errors name no input. The first step, for a section of `file`:
  absl::StatusOr<Sampling> Select(const InputFile& file, Profile& profile,
                                  Diagnostics& diagnostics) const;
  // The last step, for a profile that is a whole output and so must not be empty:
  absl::Status ArrangeResult(Profile& profile, MemoryBudget& memory) const;

  const Purpose& purpose() const { return purpose_; }
  const ConvertOptions& options() const { return options_; }
  const Transformer& transformer() const { return transformer_; }
  Observer& observer() const;
  // How many inputs to read at once.
  int parallel_files() const { return parallel_files_; }
  int threads_for_each_file() const { return read_.blocks.threads; }

 private:
  absl::StatusOr<ReadResult> ReadUnnamed(const InputFile& file, MemoryBudget& memory) const;

  const ConvertOptions& options_;
  Purpose purpose_;
  Transformer transformer_;
  ReadOptions read_;
  int parallel_files_ = 1;
};

// An error if the filters have left no samples.
absl::Status CheckSamplesLeft(const Profile& profile);

}  // namespace profconv
