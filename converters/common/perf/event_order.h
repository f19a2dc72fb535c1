// The order of the sample types of a profile made from perf's events.
//
//   one event        samples, cycles
//   several events   instructions, branches, cycles     for: cycles, instructions, branches
//
// Samples of several events have no common count. The first event is the default, and goes last,
// where pprof looks for the default.

#pragma once

#include <vector>

#include "absl/types/span.h"
#include "converters/model/profile.h"

namespace profconv::perf {

// The sample types of one event. The last is its weight; a report's `self` may stand before it.
using EventTypes = std::vector<int>;

// Puts the types of a finished profile in that order, and names the default. `events` are in the
// order of the source. `samples` is the type that counts samples, or -1. It is dropped if there
// are several events, or if the only event is itself called "samples".
void OrderEvents(int samples, absl::Span<const EventTypes> events, Profile& profile);

// The same for a profile whose type 0 counts samples, and whose other types are an event each.
void OrderEvents(Profile& profile);

}  // namespace profconv::perf
