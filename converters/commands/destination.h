// The second half of every command: from a profile to its output. Each error names the output.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/commands/inputs.h"
#include "converters/commands/job.h"
#include "converters/engine/write.h"

namespace profconv {

// Where the result of a command goes: to `profile` if that is set, or to `sink`, or else to `path`.
struct Target {
  std::string path = "-";  // "-" is standard output. Messages use this name in any case.
  std::unique_ptr<Sink> sink;
  Profile* profile = nullptr;
  bool is_named = true;  // The user chose the path. Otherwise only an earlier output is replaced.
  size_t section = 0;    // From 1, if each section of the input has an output.
};

// An output. It is opened before the inputs are read, so that a bad path fails at once, and it
// leaves no file unless Write() succeeds.
class Destination {
 public:
  // The format comes from the options, or else from the target's path.
  static absl::StatusOr<Destination> Open(Target target, const ConvertOptions& options,
                                          absl::Span<const InputFile> inputs);

  const std::string& path() const { return target_.path; }
  // Null if the target is a profile.
  const Format* format() const {
    return target_.profile == nullptr ? write_.format.format : nullptr;
  }

  // In place of all that the options allow.
  void set_threads(int threads) { write_.threads = threads; }

  // Fills in what `conversion` says about the output.
  absl::Status Write(Profile profile, MemoryBudget& memory, Conversion& conversion) &&;

 private:
  Destination(Target target, WriteOptions write)
      : target_(std::move(target)), write_(std::move(write)) {}

  absl::Status WriteToSink(Profile& profile, MemoryBudget& memory, Conversion& conversion);

  Target target_;
  WriteOptions write_;
  std::vector<std::string> grouped_labels_;  // The keys of labels that have become frames.
};

}  // namespace profconv
