// clang-format off
// Reads a flame graph back into stacks: an SVG of flamegraph.pl, inferno, py-spy or profconv.
//
//   <g><title>all (90 samples, 100%)</title><rect x="10.0" y="49" width="1180.0" .../></g>
//   <g><title>main (60 samples, 66.67%)</title><rect x="10.0" y="33" width="786.7" .../></g>
//
//   title = name "(" count unit "," percent [";" change] ")"
//         | name newline "total" weights newline "self" weights          by profconv
//
// A title's weight is inclusive. The parent of a box is the box beside it in the next row towards
// the root, which is at the bottom or the top.
// clang-format on

#pragma once

#include "converters/plugin/reader.h"

namespace profconv::flamegraph {

DocumentReader SvgReader();

}  // namespace profconv::flamegraph
