// The order of the sample types of a profile made from perf's events.
//
//   one event        samples, cycles
//   several events   instructions, branches, cycles     for: cycles, instructions, branches
//   a hybrid CPU     samples, cpu_atom/cycles/, cpu_core/cycles/, cycles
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

// Whether an event counts on only one kind of core, as cpu_core/cycles/ does.
bool IsHybridPart(absl::string_view event);

// Gives each type its mean period, from the number of samples that it has.
void SetIntervals(absl::Span<const int64_t> samples_of_type, Profile& profile);

// OrderEvents() for a profile whose type 0 counts samples, and whose other types are an event each.
void OrderEvents(Profile& profile);

}  // namespace profconv::perf
