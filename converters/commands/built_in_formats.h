#pragma once

#include "converters/plugin/format_table.h"

namespace profconv {

// The formats of formats/formats.def.
const FormatTable& BuiltInFormats();

}  // namespace profconv
