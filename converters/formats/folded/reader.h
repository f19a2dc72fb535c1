// Reads folded stacks, whose lines grammar.h describes.

#pragma once

#include <memory>

#include "converters/plugin/format.h"

namespace profconv::folded {

Match Detect(LineReader& lines, const Gap& gap);
std::unique_ptr<SectionReader> Open(const ReadContext& context);

}  // namespace profconv::folded
