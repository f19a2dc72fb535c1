// Which boxes a flame graph has, and where.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "converters/plugin/format.h"

namespace profconv::flamegraph {

// These bound the size of the file, to what a browser handles with ease.
inline constexpr size_t kMaxBoxes = 20000;
inline constexpr uint32_t kMaxRows = 1024;
inline constexpr size_t kMaxNameBytes = 400;

enum class BoxKind : char { kFunction, kKernel, kHiddenWeight, kCommand, kAll };

enum class GraphKind {
  kPlain,
  kComparison,  // Of the types `before` and `after`.
  kSigned,      // Of values that may be negative: those are `before`, the others `after`.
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
  std::string name;  // Printable.
  BoxKind kind = BoxKind::kFunction;
  uint32_t row = 0;
  // Each stack is as wide as the larger of its sides, so that what has gone can be seen too.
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
