// Reads the heads of a block, parsing few of them in full.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/formats/perf_script/recording.h"

namespace profconv::perf_script {

// From one sample of a thread to the next, a head differs only in the digits of its time and its
// period, and in its tail. The cache keeps recent heads as patterns with those left open.
class HeadCache {
 public:
  struct Match {
    uint32_t pattern = 0;
    uint32_t thread = 0;  // The same for heads of one thread, and mostly different for others.
    int64_t time = 0;
    int64_t period = 1;
    absl::string_view tail;
  };

  // Only heads that have a time and an event, or lack them, as given here are accepted.
  HeadCache(bool has_time, bool has_event) : has_time_(has_time), has_event_(has_event) {}

  // False unless the line is an ordinary head.
  bool Find(absl::string_view line, Match& match);
  bool IsHead(absl::string_view line);

  // To be called in the order of the input.
  Recording::Origin Intern(const Match& match, Recording& recording);
  bool IsInterned(const Match& match) const { return patterns_[match.pattern].origin.has_value(); }

  // Forgets the patterns if there are too many. Earlier matches become invalid.
  void Trim();

 private:
  struct Field {
    uint32_t start = 0;
    uint32_t end = 0;
  };
  struct Pattern {
    std::string example;
    size_t size = 0;   // Of the example without its tail.
    std::string open;  // For each of those bytes, all ones if any digit may stand there.
    // Where these are empty, the example's values hold.
    Field seconds, fraction, period;
    int64_t fraction_unit = 1;  // In nanoseconds.
    Match match;                // Of the example.
    bool open_tail = false;     // Whether a tail would leave the rest to be read the same way.
    std::optional<Recording::Origin> origin;
  };

  static bool Fits(const Pattern& pattern, absl::string_view line, Match& match);
  bool Learn(absl::string_view line, Match& match);

  bool has_time_;
  bool has_event_;
  std::vector<Pattern> patterns_;
  uint32_t latest_ = 0;
  // Indices of patterns, plus one, by a hash of what stands before the time. Several for each hash,
  // since a thread may alternate between events and between widths of its period.
  std::array<std::array<uint32_t, 4>, 1024> recent_{};
};

}  // namespace profconv::perf_script
