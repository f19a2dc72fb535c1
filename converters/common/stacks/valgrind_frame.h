#pragma once
#include "converters/model/builder.h"

namespace profconv {

// "0x1091E0: Basket(unsigned long) (orchard.cc:18)". Any other text is [not shown].
Frame ParseValgrindFrame(absl::string_view text);

}  // namespace profconv
