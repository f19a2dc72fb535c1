#include "converters/model/name_tree.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "converters/model/intern/stack_index.h"

namespace profconv {

NameTree::NameTree(const Profile& profile, absl::FunctionRef<std::string(LocationId)> name_of)
    : name_of_location_(profile.location_count()) {
  // The first location with a name stands for all that have it.
  std::vector<LocationId> first_alike(profile.location_count());
  absl::flat_hash_map<std::string, LocationId> first_with_name;
  for (LocationId location = 1; location < profile.location_count(); ++location) {
    first_alike[location] = first_with_name.try_emplace(name_of(location), location).first->second;
  }
  std::vector<std::pair<absl::string_view, LocationId>> sorted(first_with_name.begin(),
                                                               first_with_name.end());
  std::sort(sorted.begin(), sorted.end());
  for (const auto& [name, location] : sorted) {
    name_of_location_[location] = names_.size();
    names_.emplace_back(name);
  }
  for (LocationId location = 1; location < profile.location_count(); ++location) {
    name_of_location_[location] = name_of_location_[first_alike[location]];
  }

  const ir::Stacks* table = &profile.data().stacks();
  if (names_.size() + 1 < profile.location_count()) {
    StackIndex index;
    merged_.add_parent(0);
    merged_.add_location(0);
    node_of_.resize(profile.stack_count());
    for (StackId stack = 1; stack < profile.stack_count(); ++stack) {
      node_of_[stack] =
          index.Intern(node_of_[profile.parent(stack)], first_alike[profile.leaf(stack)], merged_);
    }
    table = &merged_;
  }
  parents_ = table->parent().data();
  locations_ = table->location().data();
  size_ = table->parent_size();
}

absl::Status CheckRoomForNames(const Profile& profile, const MemoryBudget& budget) {
  uint64_t bytes = 0;
  for (LocationId id = 1; id < profile.location_count(); ++id) {
    const Function function = profile.function(profile.location(id).function);
    bytes += profile.string(function.name != 0 ? function.name : function.system_name).size() +
             profile.string(function.file).size() + profile.BinaryOf(id).size();
  }
  return budget.Check(bytes);
}

}  // namespace profconv
