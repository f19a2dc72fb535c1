// What a callgrind file holds: the cost of each function, and of the calls from one to another.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace profconv::callgrind {

// Costs have one entry for each event.
struct CallGraph {
  struct Function {
    std::string name, object, file;
    std::vector<int64_t> self;
  };
  struct Call {
    uint32_t caller = 0;
    uint32_t callee = 0;
    std::vector<double> cost;  // With all that the callee calls. Only its proportions are used.
  };

  std::vector<std::string> events;
  std::vector<Function> functions;
  std::vector<Call> calls;  // One for each pair.
};

}  // namespace profconv::callgrind
