#pragma once

#include "converters/model/profile.h"

namespace profconv {

// What a writer or a transform needs beyond functions, weights and the command. Readers leave out
// the rest, so that equal samples add up early and memory follows the number of distinct stacks.
// Output must not depend on whether a detail that was not asked for is there.
struct Detail {
  bool order = false;      // One row for each sample, with its time.
  bool addresses = false;  // Of frames.
  bool binaries = false;   // Of frames.
  bool sources = false;    // Lines, and the files of lines.
  bool threads = false;    // The pid and tid labels.
  bool cpus = false;       // The cpu label.
  // For tables: a sample type with the totals that the source states and its stacks fall short of.
  // It is no part of the profile, so All() lacks it.
  bool stated_totals = false;

  // What must be kept for a label with this key.
  static Detail OfLabel(absl::string_view key) {
    return {.threads = IsThreadId(key), .cpus = key == kCpuLabel};
  }
  bool KeepsLabel(absl::string_view key) const {
    return IsThreadId(key) ? threads : key != kCpuLabel || cpus;
  }

  static constexpr Detail All() { return {true, true, true, true, true, true}; }
  static constexpr Detail AllButOrder() { return {false, true, true, true, true, true}; }

  constexpr Detail operator|(const Detail& other) const {
    return {order || other.order,
            addresses || other.addresses,
            binaries || other.binaries,
            sources || other.sources,
            threads || other.threads,
            cpus || other.cpus,
            stated_totals || other.stated_totals};
  }
};

}  // namespace profconv
