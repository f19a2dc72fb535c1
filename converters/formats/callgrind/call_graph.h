// Gathers the functions and calls of a callgrind file, and works out which function a call means.
//
// A function is its object, file and name, so two static functions of one name stay apart. But
// writers differ: cachegrind lists a function again for each file that was inlined into it, some
// name no file in a call, and pprof names no object in a call.

#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "converters/common/stacks/call_edges.h"

namespace profconv::callgrind {

// A string that is stored once, so that equal names have equal addresses.
using Name = absl::string_view;

// Costs have one entry for each event.
struct CallGraph {
  struct Function {
    Name name, object, file;
    std::vector<int64_t> self;
  };

  std::unique_ptr<std::deque<std::string>> strings = std::make_unique<std::deque<std::string>>();
  std::vector<Function> functions;     // In the order in which the file first mentions them.
  std::vector<CallEdges::Edge> calls;  // One for each pair of functions.
};

// Adds `costs` to `sums`, which may be empty.
absl::Status AddUp(absl::Span<const int64_t> costs, std::vector<int64_t>& sums);

class GraphBuilder {
 public:
  Name Intern(absl::string_view text);

  // A function as `fn=` and as `cfn=` name it. Both return an id for AddSelf() and AddCall().
  uint32_t Define(Name object, Name file, Name name);
  uint32_t Refer(Name object, Name file, Name name);
  absl::Status AddSelf(uint32_t function, absl::Span<const int64_t> costs);
  void AddCall(uint32_t caller, uint32_t callee, absl::Span<const int64_t> costs);

  bool empty() const { return mentions_.empty(); }
  // `calls_name_objects` is whether the file has any `cob=`.
  absl::StatusOr<CallGraph> Finish(size_t events, bool calls_name_objects) &&;

 private:
  struct Mention {
    CallGraph::Function function;
    bool defined = false;
    bool called = false;
  };

  std::vector<uint32_t> FindMeanings(bool calls_name_objects);
  Name WithoutOrdinal(Name name) const;

  CallGraph graph_;  // Until Finish(), its calls are between mentions.
  absl::flat_hash_set<Name> interned_;
  std::vector<Mention> mentions_;
  absl::flat_hash_map<std::tuple<const void*, const void*, const void*>, uint32_t> mention_ids_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, size_t> call_ids_;
};

}  // namespace profconv::callgrind
