// A JavaScript source map, version 3: from a place in a bundle to the place in the original source.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "converters/base/memory_budget.h"
#include "converters/common/json/stream.h"

namespace profconv::symbols {

class SourceMap {
 public:
  // Lines and columns count from 0. Columns are in units of UTF-16.
  struct Segment {
    int64_t line = 0;
    int64_t column = 0;
    int64_t source = -1;  // An index into sources(), or -1.
    int64_t source_line = 0;
    int64_t source_column = 0;
    int64_t name = -1;  // An index into names(), or -1.
  };

  static absl::StatusOr<SourceMap> Read(Input& input, MemoryBudget& memory);

  const std::vector<std::string>& sources() const { return sources_; }
  const std::vector<std::string>& names() const { return names_; }
  // The segments of a line that start at or before a column.
  absl::Span<const Segment> UpTo(int64_t line, int64_t column) const;

 private:
  absl::Status ReadObject(json::Stream& stream, bool may_have_sections);
  absl::Status ReadSection(json::Stream& stream);
  absl::Status Decode(absl::string_view mappings);

  std::vector<std::string> sources_;
  std::vector<std::string> names_;
  std::vector<Segment> segments_;
};

}  // namespace profconv::symbols
