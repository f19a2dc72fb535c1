// What a callgrind file holds: the cost of each function, and of the calls from one to another.

#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace profconv::callgrind {

// Costs have one entry for each event.
struct CallGraph {
  struct Function {
    absl::string_view name, object, file;  // Of `strings`.
    std::vector<int64_t> self;
  };
  struct Call {
    uint32_t caller = 0;
    uint32_t callee = 0;
    std::vector<double> cost;  // With all that the callee calls. Only its proportions are used.
  };

  std::unique_ptr<std::deque<std::string>> strings = std::make_unique<std::deque<std::string>>();
  std::vector<std::string> events;
  std::vector<Function> functions;
  std::vector<Call> calls;  // One for each pair.
};

}  // namespace profconv::callgrind
