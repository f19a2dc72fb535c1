// Parses the lines of a callgrind file, which reader.cc shows.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/formats/callgrind/call_graph.h"

namespace profconv::callgrind {

enum class Kind { kNone, kHeader, kSpecification, kCost };

// "key: value", "key=value", or numbers.
Kind KindOf(absl::string_view line);

struct File {
  bool IsFromXdebug() const;

  CallGraph graph;
  std::vector<std::string> events;
  std::map<std::string, std::string> long_names;  // Of the events that have an `event:` line.
  std::vector<std::string> header;
  std::string creator, command, pid;
  std::vector<int64_t> totals;  // As declared, for all parts together. Empty if none are declared.
  int64_t totals_line = 0;
};

class Parser {
 public:
  // `line` has no blanks around it, and `kind` is KindOf(line). An error has no line number.
  absl::Status Parse(absl::string_view line, Kind kind, int64_t number);
  const std::string& pid() const { return file_.pid; }
  bool has_costs() const { return !graph_.empty(); }
  // Whether the file's writer always ends with a line of sums, and that line has not come.
  bool lacks_last_line() const;
  // Whether the file declares what its costs add up to.
  bool has_totals() const { return !part_totals_.empty(); }
  absl::StatusOr<File> Finish() &&;

 private:
  // The names that numbers stand for.
  using Names = absl::flat_hash_map<int64_t, Name>;

  absl::Status Resolve(absl::string_view text, Names& names, bool is_callee, Name& name);
  absl::Status ParseHeader(absl::string_view key, absl::string_view value, int64_t number);
  absl::Status ParseColumns(absl::string_view key, absl::string_view value);
  absl::Status ParseSpecification(absl::string_view key, absl::string_view value);
  absl::Status ParseCosts(absl::string_view text);
  absl::Status AddCosts(absl::string_view line);
  absl::Status ClosePart();

  File file_;
  GraphBuilder graph_;
  size_t positions_ = 1;
  Names objects_, files_, names_;
  bool calls_name_objects_ = false;
  bool is_from_cachegrind_ = false;

  // Of the current part.
  std::vector<int64_t> part_totals_;
  bool has_summary_line_ = false;
  bool has_totals_line_ = false;

  Name object_;
  Name function_file_;  // From `fl=`.
  Name line_file_;      // The same, or where code is inlined from: `fi=` and `fe=`.
  std::optional<uint32_t> function_;
  std::optional<Name> callee_object_, callee_file_, callee_name_;
  std::optional<uint32_t> callee_;  // Set where the next costs are those of a call.
  std::vector<int64_t> costs_;      // Of the current line.
};

}  // namespace profconv::callgrind
