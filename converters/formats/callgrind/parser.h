// From the lines that reader.h shows to a call graph.

#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/common/records/call_edges.h"

namespace profconv::callgrind {

enum class Kind { kNone, kHeader, kSpecification, kCost };

// "key: value", "key=value", or numbers.
Kind KindOf(absl::string_view line);

// Costs have one entry for each event.
struct File {
  struct Function {
    absl::string_view name, object, file;  // Of `strings`.
    std::vector<int64_t> self;
  };

  std::unique_ptr<std::deque<std::string>> strings = std::make_unique<std::deque<std::string>>();
  std::vector<std::string> events;
  std::vector<Function> functions;
  std::vector<CallEdges::Edge> calls;  // One for each pair of functions.
  std::vector<std::string> header;
  std::string creator, command, pid;
  std::vector<int64_t> totals;  // As declared, for all parts together. Empty if they are not.
};

class Parser {
 public:
  // `kind` is the line's, which has no blanks around it. An error has no line number.
  absl::Status Parse(absl::string_view line, Kind kind);
  bool has_costs() const { return !file_.functions.empty(); }
  absl::StatusOr<File> Finish() &&;

 private:
  // A string that is stored once, so that its address tells it from others whatever its length.
  using Name = absl::string_view;
  // The names that numbers stand for.
  using Names = absl::flat_hash_map<int64_t, Name>;

  Name Intern(absl::string_view text);
  absl::Status Resolve(absl::string_view text, Names& names, Name& name);
  absl::Status ParseHeader(absl::string_view key, absl::string_view value);
  absl::Status ParseSpecification(absl::string_view key, absl::string_view value);
  absl::Status ParseCosts(absl::string_view text);
  absl::Status AddCosts(absl::string_view line);
  absl::Status ClosePart();
  uint32_t FunctionOf(Name object, Name name);

  File file_;
  size_t positions_ = 1;
  Names objects_, files_, names_;
  absl::flat_hash_set<Name> interned_;
  absl::flat_hash_map<std::pair<const void*, const void*>, uint32_t> functions_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, size_t> calls_;
  std::vector<int64_t> part_totals_;
  std::vector<int64_t> costs_;  // Of the current line.

  Name object_, source_;
  std::optional<uint32_t> function_;
  std::optional<Name> callee_object_;
  std::optional<uint32_t> callee_;
  bool in_call_ = false;  // The next costs are a call's.
};

}  // namespace profconv::callgrind
