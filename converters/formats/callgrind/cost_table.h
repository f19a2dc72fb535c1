// Sums the stacks of a profile into what a callgrind file holds: the self cost of each line of a
// function, and the inclusive cost of each call.
//
// Recursion counts once. In the stack main;a;b;a;c the calls main-a, a-b and a-c get the weight,
// and b-a gets none, since a is on the stack already. So the calls to a function add up to the
// weight of the stacks that it is in.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "converters/model/profile.h"

namespace profconv::callgrind {

struct CostTable {
  struct Function {
    std::string name;
    absl::string_view object, file;
    int64_t start_line = 0;
  };
  struct Row {
    uint32_t function = 0;
    int64_t line = 0;
    std::optional<uint32_t> callee;  // Nothing for a self cost.
    size_t first_cost = 0;           // The index in `costs`, where each type has one entry.
  };

  std::vector<Function> functions;
  std::vector<Row> rows;  // Those of one function are together.
  std::vector<int64_t> costs;
};

// The values of `types` are not negative.
CostTable SumCosts(const Profile& profile, absl::Span<const int> types);

}  // namespace profconv::callgrind
