// A profile's stacks by name alone, for writers whose frames are nothing but names.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "converters/base/memory_budget.h"
#include "converters/model/profile.h"

namespace profconv {

// Stacks that differ only in addresses, binaries or marks are one node here. Node 0 is the empty
// stack, and a parent comes before its children. Names are numbered in byte order, but the order
// of nodes follows the profile's tables, so output must not follow it.
class NameTree {
 public:
  // `name_of` gives a location's name as it will be written. `profile` must outlive the tree.
  NameTree(const Profile& profile, absl::FunctionRef<std::string(LocationId)> name_of);
  NameTree(const NameTree&) = delete;
  NameTree& operator=(const NameTree&) = delete;

  const std::vector<std::string>& names() const { return names_; }

  uint32_t size() const { return size_; }
  uint32_t node_of(StackId stack) const { return node_of_.empty() ? stack : node_of_[stack]; }
  uint32_t parent(uint32_t node) const { return parents_[node]; }
  absl::Span<const uint32_t> parents() const { return {parents_, size_}; }
  // An index into names().
  uint32_t name(uint32_t node) const { return name_of_location_[locations_[node]]; }

 private:
  std::vector<std::string> names_;
  std::vector<uint32_t> name_of_location_;
  ir::Stacks merged_;              // Unused if the profile's own table will do.
  std::vector<uint32_t> node_of_;  // Likewise.
  const uint32_t* parents_;
  const uint32_t* locations_;
  uint32_t size_;
};

// An error if the names of all locations, each spelled out as a NameTree does, would exceed the
// budget. In the tables, one long name can serve any number of locations.
absl::Status CheckRoomForNames(const Profile& profile, const MemoryBudget& budget);

}  // namespace profconv
