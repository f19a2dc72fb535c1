// What an output was made from. This is the note in its stamp (io/stamp.h), by which a later run
// knows what it may replace, what is up to date, and what it would count twice.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "converters/base/diagnostics.h"
#include "converters/commands/inputs.h"
#include "converters/commands/job.h"

namespace profconv {

struct Provenance {
  // Of an output that is about to be written to `path`.
  static Provenance Of(absl::Span<const InputFile> inputs, const std::string& path,
                       const ConvertOptions& options);
  // Nothing unless profconv wrote the file as it is now.
  static std::optional<Provenance> Read(const std::string& path);
  std::string Note() const;

  // Equal for outputs that hold the same samples: a hash of the inputs and the flags that filter.
  uint64_t samples = 0;
  // Equal for outputs that are the same in all: a hash of that, the format and the other flags.
  uint64_t recipe = 0;
  // One more than the highest of its inputs, where a user's file has 0. An output that cannot be
  // read as a profile, such as a table, has 0 too.
  int generation = 0;
  std::vector<std::string> folders;  // Of its inputs, as paths from its own folder.
};

// Of the inputs that were found in folders, leaves out those whose samples are in another input:
// links, perf's perf.data.old, and what profconv made of the others. Each gets a note.
void LeaveOutRepeats(std::vector<InputFile>& inputs, Diagnostics& diagnostics);

}  // namespace profconv
