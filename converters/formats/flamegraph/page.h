// The parts of the SVG that are the same for every profile. No name is ever put into the script or
// an attribute: the script finds names as the text of elements.

#pragma once

#include "absl/strings/string_view.h"

namespace profconv::flamegraph {

// In pixels. The markup and page.js have the same figures.
inline constexpr int kPageWidth = 1200;
inline constexpr int kPageMargin = 10;
inline constexpr int kHeadHeight = 56;
inline constexpr int kFootHeight = 28;
inline constexpr int kRowHeight = 17;
inline constexpr double kCharacterWidth = 6.7;
inline constexpr int kLabelPadding = 3;

// Takes the width, the height, the style sheet, and further attributes of the boxes.
inline constexpr absl::string_view kBeforeBoxes = R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="$0" height="$1" viewBox="0 0 $0 $1">
<style>$2</style>
<rect width="100%" height="100%" fill="#fff"/>
<g id="boxes"$3>
)";

// Takes the margin, the heading, the legend, the top of the foot, its baseline, the script, and the
// element of the title.
inline constexpr absl::string_view kAfterBoxes = R"(</g>
<g id="head"><rect width="100%" height="55" fill="#fff"/>
$6<text id="heading" x="$0" y="24">$1</text>
<text id="legend" class="note" x="$0" y="44">$2</text>
<text id="reset" class="note off" y="24" text-anchor="end">Reset zoom</text>
<text id="matched" class="note" y="46" text-anchor="end"></text></g>
<g id="foot"><rect y="$3" width="100%" height="28" fill="#fff"/>
<text id="status" x="$0" y="$4"></text></g>
<script><![CDATA[$5]]></script>
</svg>
)";

inline constexpr absl::string_view kStyleSheet =
#include "formats/flamegraph/page.css.inc"
    ;

inline constexpr absl::string_view kPageScript =
#include "formats/flamegraph/page.js.inc"
    ;

}  // namespace profconv::flamegraph
