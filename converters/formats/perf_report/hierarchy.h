// With --hierarchy each key has rows of its own, and every level repeats the weight:
//
//   75.76%        shop
//      61.03%        libc.so.6
//         15.41%        [.] memcpy

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "converters/formats/perf_report/header.h"
#include "converters/formats/perf_report/row.h"
#include "converters/text/line_reader.h"

namespace profconv::perf_report {

// Sets the columns of a hierarchy that starts at the current line, without its titles. False if
// none does.
bool InferHierarchy(LineReader& lines, Header& header);

// Turns such rows into those of a plain table. Levels are told by indentation, and where that is
// lost, by which level still has room.
class Hierarchy {
 public:
  explicit Hierarchy(const Header& header);

  // For a row of the deepest level, the row with all its keys. Its views last until the next call.
  std::optional<Row> Add(const Row& row, size_t indent);
  // Whether the row is one of the hierarchy, and not of a tree in the interactive view.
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
