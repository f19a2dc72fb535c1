// Transforms that change the names of frames, and leave stacks and weights as they are.

#pragma once

#include "absl/status/status.h"
#include "converters/model/profile.h"

namespace profconv {

// Drops template arguments and parameters, as ShortName() does.
void ShortenNames(Profile& profile);

// Adds the source file and line to the name of each frame that has a line: "parse lex.c:12". It is
// an error if no frame has one.
absl::Status NameLines(Profile& profile);

}  // namespace profconv
