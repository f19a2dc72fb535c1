// Notes and warnings: the catalogue of their codes, and a list in which repeats are counted.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace profconv {

// The codes are stable: scripts match on their names, which docs/diagnostics.md lists.
enum class Code {
  // Notes: the result is right, and this is how it came about.
  kOtherText,      // Lines around the profile were passed over.
  kRepaired,       // Damage from pasting was undone.
  kHiddenWeight,   // Weight that the source hides went to [not shown].
  kScaled,         // Fractions were multiplied by a power of ten.
  kNotExpressed,   // The output format has no place for something.
  kMergedTypes,    // The inputs have different sample types, which were joined or left out.
  kRepeatedInput,  // A file or a stack was left out, since it repeats another.
  kLeftOut,        // The source has events, threads or records that are no part of a profile.

  // Warnings: the result is faithful to the text, but may not be what it seems.
  kOtherSections,  // The input holds further profiles.
  kLostSamples,    // The profiler says that it lost, dropped or missed samples.
  kNotCounted,     // A counter has no value, which is not zero.
  kEstimated,      // Values or stacks could only be estimated.
  kOverlap,        // Values are inclusive, or add up to more than the whole.
  kSumMismatch,    // The result misses a figure that the source states.
  kRounded,        // Digits were lost.

  kClippedName,        // The source cut names short.
  kChangedName,        // A name was escaped to fit the output format.
  kViewer,             // The usual viewer will not open this output.
  kSkippedInput,       // An input was left out on request.
  kGuessedFormat,      // The text is in this format, unless it is no profile at all.
  kUnlikeWeights,      // Weights of one name do not measure the same thing.
  kUnknownUnit,        // A unit that the user gave is none of time, memory or count.
  kMissingSymbols,     // Frames have no name, since a binary is missing, stripped or rebuilt.
  kUnverifiedSymbols,  // Names come from a file that cannot be shown to be the recorded one.
  kBrokenStacks,       // The profiler could not find most callers.

  // Damage: warnings that --strict turns into errors.
  kDamagedRecord,     // A record could not be read, and was skipped.
  kSkippedLines,      // Lines inside the profile could not be read.
  kGuessedStructure,  // The text allows more than one reading.
};
inline constexpr Code kLastCode = Code::kGuessedStructure;

enum class Severity { kNote, kWarning, kDamage };

absl::string_view NameOf(Code code);
Severity SeverityOf(Code code);

// One finding and its repeats.
struct Diagnostic {
  Code code;
  std::string message;
  int64_t count = 0;
  int64_t line = 0;     // Of the first, or 0.
  std::string example;  // The text of the first, quoted and clipped, or empty.

  // "skipped a damaged record (3 times), first: '...'", without the place and the code.
  std::string Describe() const;
};

class Diagnostics {
 public:
  // Reports with the same code and message are counted together, so any text that varies between
  // reports belongs in `example`, which may be raw input. `message` must be safe to print.
  void Report(Code code, absl::string_view message, int64_t line = 0,
              absl::string_view example = {}, int64_t count = 1);
  void Append(const Diagnostics& other);

  const std::vector<Diagnostic>& all() const { return all_; }
  int64_t Count(Code code) const;
  // The first finding that --strict fails on, or null.
  const Diagnostic* FirstDamage() const;

 private:
  Diagnostic& GroupFor(Code code, absl::string_view message);

  std::vector<Diagnostic> all_;
};

}  // namespace profconv
