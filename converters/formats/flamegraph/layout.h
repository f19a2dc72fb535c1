// Which boxes a flame graph has, and where.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "converters/plugin/format.h"
#include "converters/report/changes.h"

namespace profconv::flamegraph {

// These bound the size of the file, so that a browser opens it quickly.
inline constexpr size_t kMaxBoxes = 20000;
inline constexpr uint32_t kMaxRows = 1024;
inline constexpr size_t kMaxNameBytes = 400;

enum class BoxKind : char { kFunction, kKernel, kHiddenWeight, kCommand, kAll };

enum class GraphKind {
  kPlain,
  kComparison,  // Of the types `before` and `after`.
  kSigned,      // Of a difference. Negative values count as `before`, the others as `after`.
};

// A plain graph has `after` alone.
struct Weight {
  Weight& operator+=(const Weight& other) {
    before += other.before;
    after += other.after;
    return *this;
  }

  int64_t before = 0;
  int64_t after = 0;
};

struct Box {
  std::string name;        // Printable.
  std::string short_name;  // For a label that has no room for the name. Empty if it is the name.
  BoxKind kind = BoxKind::kFunction;
  const FunctionChange* change = nullptr;  // Of the function as a whole, in a diff.
  uint32_t row = 0;
  // Each stack is as wide as the larger of its sides, so that removed code can be seen too.
  uint64_t start = 0;
  uint64_t width = 0;
  Weight total;
  Weight self;
};

struct Layout {
  GraphKind kind = GraphKind::kPlain;
  // Depth first from the root, with siblings by name. Empty if there is no weight.
  std::vector<Box> boxes;
  uint32_t rows = 0;
  size_t left_out = 0;  // Boxes too narrow or too deep. Their weight stays in their callers.
};

Layout LayOut(const Profile& profile, const WriteContext& context);

}  // namespace profconv::flamegraph
