// Formats that a user of the library registers.

#pragma once

#include <vector>

#include "converters/plugin/format_table.h"
#include "profconv/converter.h"

namespace profconv::v1 {

// A user's format as a plugin.
profconv::Format Adapt(Format format);

// A table in which `own` come before the built-in formats, so that a format that a later release
// adds cannot take their names or their inputs. Throws Error if two have one name.
FormatTable TableWith(const std::vector<profconv::Format>& own);

}  // namespace profconv::v1
