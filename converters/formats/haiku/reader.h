// Reads the output of Haiku's `profile`, whose layout block.h describes. It has no call stacks.

#pragma once

#include <memory>

#include "converters/plugin/format.h"

namespace profconv::haiku {

Match Detect(LineReader& lines, const Gap& gap);
std::unique_ptr<SectionReader> Open(const ReadContext& context);

}  // namespace profconv::haiku
