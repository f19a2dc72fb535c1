// With --hierarchy each key has rows of its own, and every level repeats the weight:
//
// clang-format off
//   75.76%        shop
//      61.03%        libc.so.6
//         15.41%        [.] memcpy
// clang-format on

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "converters/formats/perf_report/syntax/header.h"
#include "converters/formats/perf_report/syntax/row.h"
#include "converters/text/line_reader.h"

namespace profconv::perf_report {

// If a hierarchy without titles starts at the current line, sets its columns and returns true.
bool InferHierarchy(LineReader& lines, Header& header);

// Turns the rows of a hierarchy into the rows of a plain table. Indentation gives the level of a
// row. Where a paste has lost the indentation, a row goes under the deepest level that has room for
// it.
class Hierarchy {
 public:
  explicit Hierarchy(const Header& header);

  // Given a row of the deepest level, returns it with the keys of all levels. Its cells are valid
  // until the next call.
  std::optional<Row> Add(const Row& row, size_t indent);
  // False for a line of a call tree in the interactive view, which can look like a row.
  bool Takes(const Row& row, size_t indent) const;

 private:
  struct Level {
    std::string key;
    size_t indent;
    double room;
  };

  size_t LevelOf(const Row& row, size_t indent) const;

  const Header& header_;
  std::vector<size_t> key_columns_;
  std::vector<Level> path_;
};

}  // namespace profconv::perf_report
