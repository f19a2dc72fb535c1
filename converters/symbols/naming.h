// Names the frames that a profile has only as addresses, from the binaries with their build ids.
#pragma once

#include "converters/base/diagnostics.h"
#include "converters/model/profile.h"
#include "converters/plugin/host.h"

namespace profconv::symbols {

// A frame that has a name keeps it. Inlined calls become frames of their own.
absl::Status NameAddresses(const Host& host, int threads, Profile& profile,
                           Diagnostics& diagnostics);

}  // namespace profconv::symbols
