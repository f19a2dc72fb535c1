// The parts of a record as the writer spells them, so that no name can pass for another field.

#pragma once

#include <string>
#include <vector>

#include "converters/base/diagnostics.h"
#include "converters/model/profile.h"

namespace profconv::perf_script {

// All that stands before the time: "worker  9286/9287  [001] ".
std::string SpellOrigin(const Profile& profile, LabelSetId labels, Diagnostics& diagnostics);

// A line of a call chain, with its end.
std::string SpellFrame(const Profile& profile, LocationId id, Diagnostics& diagnostics);

// For each sample type, an event of its own.
std::vector<std::string> SpellEvents(const Profile& profile);

}  // namespace profconv::perf_script
