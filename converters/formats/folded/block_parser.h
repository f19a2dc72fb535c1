// The fast path for folded stacks: rows that need no look at their neighbours.

#pragma once

#include <memory>

#include "converters/formats/folded/tally.h"
#include "converters/plugin/format.h"

namespace profconv::folded {

std::unique_ptr<BlockParser> MakeBlockParser(Tally& tally);

}  // namespace profconv::folded
