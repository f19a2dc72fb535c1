// Finds the stacks of one input after another among the merged ones.
//
// Most stacks of an input have been seen in an earlier one. So a stack is looked up whole, by a
// hash of all its frames, and only a new one is added frame by frame. The hash has 128 bits and a
// seed that differs from run to run: two of a billion stacks collide with a chance of less than 1
// in 10^18.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "converters/model/builder.h"
#include "converters/model/intern/row_index.h"

namespace profconv {

class StackImporter {
 public:
  // Gives the id in `to` of each stack that a sample has. `locations` gives those of its frames.
  std::vector<StackId> Import(const Profile& from, absl::Span<const LocationId> locations,
                              ProfileBuilder& to);

 private:
  struct Hash {
    bool operator==(const Hash&) const = default;

    uint64_t first, second;
  };

  void HashStacks(const Profile& from, absl::Span<const LocationId> locations);
  // The entry of `known_` for a hash. It is added if it is new.
  uint32_t EntryOf(const Hash& hash);

  std::vector<Hash> hashes_;  // Of the stacks of the current input.
  std::vector<std::pair<Hash, StackId>> known_{1};
  RowIndex index_;
};

}  // namespace profconv
