// What a writer declares, and what it is given.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "converters/base/diagnostics.h"
#include "converters/io/output.h"
#include "converters/model/detail.h"
#include "converters/model/profile.h"
#include "converters/plugin/host.h"
#include "converters/plugin/options.h"

namespace profconv {

// What a format has a place for. From this the engine reports what is lost, and refuses what cannot
// be written. The round-trip test and the table in docs/formats.md follow it too.
struct Keeps {
  enum class Types {
    kDefault,
    kBothSides,  // The default type, or the two sides of a comparison.
    kAll,        // Of a diff, these get after minus before.
    kAllAndSides,
  };
  // What tells two functions of one name apart. The name is qualified with what the format lacks.
  enum class Functions {
    kNames,
    kNamesAndFiles,
    kAll,
    kRows,  // A row for each function: a summary that names what it shows, so no losses are
            // reported.
  };

  enum class Negatives {
    kNone,
    kCancelled,  // Only where the sum of a stack is not negative, which the writer checks.
    kAll,
  };

  static Keeps Everything() {
    return {.callers = true,
            .functions = Functions::kAll,
            .types = Types::kAllAndSides,
            .all_labels = true,
            .times = true,
            .binaries = true,
            .negative_weights = Negatives::kAll,
            .fractions = true,
            .accuracy = true,
            .drop_frames = true,
            .secrets = true};
  }

  bool both_sides() const { return types == Types::kBothSides || types == Types::kAllAndSides; }

  bool callers = false;
  Functions functions = Functions::kNames;
  Types types = Types::kDefault;
  bool all_labels = false;
  std::vector<std::string> labels;  // The keys that are kept, if not all are.
  bool comm_as_root = false;        // The comm label becomes the root frame.
  bool times = false;
  bool binaries = false;
  Negatives negative_weights = Negatives::kNone;
  bool fractions = false;  // Otherwise a value with decimals is written as the IR stores it.
  bool accuracy = false;   // Whether a sample type is estimated or inclusive.
  // pprof's drop_frames and keep_frames. Otherwise the commands apply them.
  bool drop_frames = false;
  // The recorded command line, and the kernel's addresses. Otherwise the commands remove them.
  bool secrets = false;
  bool caveats = true;  // The sentences of Caveats().
  // Times are rounded to microseconds, and other weights become one type of ticks.
  bool only_ticks_and_time = false;
  // Beside another type, the counts of samples are kept only for each function, not for each stack.
  bool counts_by_function = false;
};

struct WriteContext {
  const OptionValues& options;
  Diagnostics& diagnostics;
  // For each label set, the name of the frame to put under its samples' stacks, or the empty text.
  // Only a writer that keeps comm_as_root gets any.
  std::vector<std::string> root_frames;
  const Host* host = &Host::Empty();  // For source files.
};

struct Writer {
  Detail needs;
  Keeps keeps;
  bool binary = false;      // Not for a terminal.
  bool for_viewer = false;  // Opened by programs that cannot read zstd.

  // The profile is valid and has samples. Failures of `out` are the caller's to report.
  std::function<absl::Status(const Profile& profile, const WriteContext& context, Output& out)>
      write;
  // Whether readers are to look up inlined calls even where they usually do not.
  bool needs_inlined_calls = false;
  bool prunes_itself = false;  // For --percent-limit. Otherwise the commands cut the profile.
  // The most bytes, before compression, that the format's viewers were found to open. 0 if not
  // known.
  uint64_t most_for_viewer = 0;
};

// For a writer that has nothing to write, since the default type adds up to zero everywhere.
absl::Status AllZeroError(const Profile& profile);

}  // namespace profconv
