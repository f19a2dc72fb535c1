// Finds weight that has only passed from one function to another: by a rename, by inlining, or
// where a function was split.

#pragma once

#include <vector>

#include "absl/types/span.h"
#include "converters/report/call_tree.h"

namespace profconv {

// What has become of a function.
enum class Fate : uint8_t {
  kSteady,
  kNew,    // It had next to no weight before, even with its callees.
  kGone,   // The reverse.
  kGrown,  // Its self weight has probably grown.
  kShrunk,
};

// kNew, kGone or kSteady.
Fate PresenceOf(double before, double after);

// For each node, the self weight that it has taken over from other nodes, or, if negative, handed
// to them. `before` and `after` have the self weights of the nodes, and `fates` goes by name.
std::vector<double> FindMoves(const CallTree& tree, const std::vector<double>& before,
                              const std::vector<double>& after, absl::Span<const Fate> fates);

}  // namespace profconv
