// Gives the functions of a JavaScript bundle their original names, files and lines, by the offered
// source map whose name is the bundle's with ".map" added.
#pragma once

#include "converters/base/diagnostics.h"
#include "converters/model/profile.h"
#include "converters/plugin/host.h"

namespace profconv::symbols {

absl::Status ApplySourceMaps(const Host& host, Profile& profile, Diagnostics& diagnostics);

}  // namespace profconv::symbols
