// The two ends that the commands have in common. Each error names the file that it concerns.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/commands/inputs.h"
#include "converters/commands/job.h"
#include "converters/io/sink.h"

namespace profconv {

// Reads and transforms inputs, on any number of threads at once.
class Loader {
 public:
  // For a result with the detail `wanted`. It checks the options, which must outlive it, shares the
  // threads out, and tells the observer what is to come.
  static absl::StatusOr<Loader> Make(const ConvertOptions& options, Detail wanted,
                                     absl::Span<const InputFile> files);

  // Up to the first step of the transformer, or the second, or all of them.
  absl::StatusOr<ReadResult> Selected(const InputFile& file) const;
  absl::StatusOr<ReadResult> Filtered(const InputFile& file) const;
  absl::StatusOr<ReadResult> Arranged(const InputFile& file) const;
  // The last step, for a profile that is all of the result and so must not be empty.
  absl::Status ArrangeResult(Profile& profile) const;

  const ConvertOptions& options() const { return options_; }
  const Transformer& transformer() const { return transformer_; }
  Observer& observer() const;
  // How many inputs to read at once.
  int parallel_files() const { return parallel_files_; }

 private:
  Loader(const ConvertOptions& options, Transformer transformer)
      : options_(options), transformer_(std::move(transformer)), read_(options.read) {}

  absl::StatusOr<ReadResult> ReadAndSelect(const InputFile& file) const;

  const ConvertOptions& options_;
  Transformer transformer_;
  ReadOptions read_;
  int parallel_files_ = 1;
};

// An error if the filters have left no samples.
absl::Status CheckSamplesLeft(const Profile& profile);

// An output. It is opened before a long read, not after it, and leaves nothing unless written.
class Destination {
 public:
  static absl::StatusOr<Destination> Open(const std::string& path, const OutputFormat& encoding,
                                          absl::Span<const InputFile> inputs);

  // Fills in what `conversion` says about the output.
  absl::Status Write(Profile& profile, const Loader& loader, Conversion& conversion) &&;

 private:
  Destination(std::string path, OutputFormat encoding, std::unique_ptr<Sink> sink)
      : path_(std::move(path)), encoding_(encoding), sink_(std::move(sink)) {}

  std::string path_;
  OutputFormat encoding_;
  std::unique_ptr<Sink> sink_;
};

}  // namespace profconv
