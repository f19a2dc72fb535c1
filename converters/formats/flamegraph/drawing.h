// The boxes of a flame graph as its SVG draws them, and the tree that their places make.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "converters/base/diagnostics.h"
#include "converters/common/xml/parser.h"

namespace profconv::flamegraph {

struct DrawnBox {
  std::string title;
  long double left = 0;
  long double width = 0;
  double y = 0;
  bool exact = false;  // `left` and `width` are in units of weight, not rounded pixels.
  bool kernel = false;
  std::string exact_weights;  // Of a box of profconv's, whose title has them rounded.
  uint32_t parent = 0;        // Set by ArrangeBoxes().
};

// What other tools put into a title: "main (60 samples, 66.67%)".
struct BoxTitle {
  absl::string_view name;
  int64_t count = 0;
  absl::string_view unit;
  bool is_whole = false;    // The share is "100%", as only the root's is written.
  bool has_change = false;  // The graph is differential.
};

std::optional<BoxTitle> ParseBoxTitle(absl::string_view title);

// Collects the boxes from the elements of an SVG.
class Drawing final : public xml::Handler {
 public:
  explicit Drawing(MemoryBudget* budget) : charge_(budget) {}

  absl::Status Start(const xml::Tag& tag) override;
  absl::Status End(absl::string_view name, absl::string_view text) override;

  std::vector<DrawnBox> boxes;
  bool by_profconv = false;
  bool reversed = false;  // profconv drew it with --reverse.
  std::string legend;
  std::string unit;     // Of the exact weights.
  std::string heading;  // Of profconv's graph: "cpu: 1.5 s".

 private:
  absl::Status AddBox();

  MemoryCharge charge_;
  DrawnBox box_;
  bool has_rect_ = false;
  std::string* open_text_ = nullptr;
};

// Puts the root first and every box after its parent, and sets the parents. `boxes` is not empty.
absl::Status ArrangeBoxes(std::vector<DrawnBox>& boxes, Diagnostics& diagnostics);

}  // namespace profconv::flamegraph
