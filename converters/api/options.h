#pragma once

#include "converters/commands/job.h"
#include "profconv/converter.h"

namespace profconv::v1 {

// The public options as the commands take them. Throws Error if one is not valid.
ConvertOptions CommandOptions(const Options& options, const FormatTable& formats);

}  // namespace profconv::v1
