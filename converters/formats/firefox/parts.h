// The parts of a Firefox profile that are needed, and their tables. Markers, which are most of a
// file, are passed over unparsed.

#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/common/json/stream.h"

namespace profconv::firefox {

// Some members of an object.
class Members {
 public:
  // Takes the member that the stream is at.
  absl::Status Take(absl::string_view key, json::Stream& stream) {
    return stream.Take(documents_[std::string(key)]);
  }
  json::Value operator[](absl::string_view key) const;

 private:
  std::map<std::string, json::Document> documents_;
};

struct Process {
  Members members;  // meta, libs, and the members of `shared`.
  std::pmr::vector<Members> threads;
};

// The first process is the file's own, and those under `processes` follow.
absl::StatusOr<std::pmr::deque<Process>> ReadProcesses(json::Stream& stream, MemoryBudget& memory);

// A table in either layout: {"schema": {"a": 0}, "data": [[1], [2]]}, or {"a": [1, 2]}.
class Table {
 public:
  explicit Table(const json::Value& table) : table_(table), rows_(table["data"].Items()) {}

  bool Has(absl::string_view column) const;
  // A value for each row. A column that is missing has no rows, and a cell may be absent.
  std::vector<json::Value> Column(absl::string_view name) const;

 private:
  json::Value table_;
  std::vector<json::Value> rows_;
};

// The item at `index`, or an absent value.
json::Value ItemAt(const std::vector<json::Value>& items, size_t index);
json::Value ItemAt(const std::vector<json::Value>& items, const json::Value& index);

}  // namespace profconv::firefox
