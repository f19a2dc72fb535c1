// The first lines of a text profile, which say what the numbers of its rows mean.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/model/builder.h"

namespace profconv::pprof_legacy {

enum class Kind {
  kHeap,        // objects: bytes [allocated objects: bytes] @
  kJavaHeap,    // bytes objects @
  kCount,       // count @
  kContention,  // delay contentions @
  kThreads,     // No numbers: each thread is one stack.
};

struct Title {
  // Takes a line such as "sampling period = 100". False for any other line.
  bool ReadAttribute(absl::string_view line);

  size_t NumbersInRow() const;
  void AddSampleTypes(ProfileBuilder& builder) const;
  // A value for each sample type, with sampling undone. Nothing if one does not fit.
  std::optional<std::vector<int64_t>> ValuesOf(const std::vector<int64_t>& numbers) const;

  bool HasAllocated() const { return kind == Kind::kHeap && totals[2] != 0; }

  Kind kind = Kind::kCount;
  std::string counted;          // Of kCount: "goroutine".
  std::vector<int64_t> totals;  // What each number of the rows adds up to, where that is stated.
  int64_t period = 1;           // One sample in this many bytes or contentions.
  int64_t cycles_per_second = 0;
  int64_t duration_ms = 0;
  int64_t discarded = 0;
  bool is_java = false;  // Addresses are only keys into a table of names at the end.
  bool is_go_mutex = false;
};

std::optional<Title> ParseTitle(absl::string_view line);

}  // namespace profconv::pprof_legacy
