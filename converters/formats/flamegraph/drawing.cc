#include "converters/formats/flamegraph/drawing.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::flamegraph {
namespace {

// In pixels or percent, whichever the graph uses throughout.
std::optional<double> ParseLength(absl::string_view text) {
  double length = 0;
  if (!absl::SimpleAtod(absl::StripSuffix(text, "%"), &length) || !std::isfinite(length))
    return std::nullopt;
  return length;
}

void TakeExactPlace(absl::string_view left, absl::string_view width, DrawnBox& box) {
  uint64_t start = 0;
  uint64_t size = 0;
  if (!absl::SimpleAtoi(left, &start) || !absl::SimpleAtoi(width, &size)) return;
  box.left = start;
  box.width = size;
  box.exact = true;
}

// The first versions of flamegraph.pl have a box's title only in a script: s('main (1
// samples...)').
void TakeTitleFromScript(absl::string_view script, DrawnBox& box) {
  if (absl::ConsumePrefix(&script, "s('") && absl::ConsumeSuffix(&script, "')"))
    box.title = std::string(script);
}

// How likely a box at the top or the bottom is to be the root.
auto RootMerit(const DrawnBox& box) {
  const std::optional<BoxTitle> title = ParseBoxTitle(box.title);
  return std::tuple(box.width, title.has_value() && title->is_whole,
                    title.has_value() && title->name == "all");
}

// Finds the parents of one row's boxes among the row before, both from left to right.
class ParentFinder {
 public:
  ParentFinder(const std::vector<DrawnBox>& boxes, size_t first, size_t end, long double slack)
      : boxes_(boxes), at_(first), end_(end), slack_(slack) {}

  std::optional<uint32_t> Find(const DrawnBox& box, Diagnostics& diagnostics) {
    const long double middle = box.left + box.width / 2;
    while (at_ + 1 < end_ && Right(at_) < middle &&
           boxes_[at_ + 1].left - middle < middle - Right(at_))
      Next();
    const int64_t count = CountOf(box);
    // A box that is drawn with no width may lie on the edge between two parents.
    while (at_ + 1 < end_ && boxes_[at_ + 1].left <= middle) {
      diagnostics.Report(Code::kGuessedStructure,
                         "a box is too narrow to show which of two neighbours calls it", 0,
                         box.title);
      if (count <= CountOf(boxes_[at_]) - taken_) break;
      Next();
    }
    if (middle < boxes_[at_].left - slack_ || middle > Right(at_) + slack_) return std::nullopt;
    taken_ = std::min(taken_, INT64_MAX - count) + count;
    return at_;
  }

 private:
  static int64_t CountOf(const DrawnBox& box) {
    return ParseBoxTitle(box.title).value_or(BoxTitle()).count;
  }
  long double Right(size_t index) const { return boxes_[index].left + boxes_[index].width; }
  void Next() {
    ++at_;
    taken_ = 0;
  }

  const std::vector<DrawnBox>& boxes_;
  size_t at_;
  const size_t end_;
  const long double slack_;
  int64_t taken_ = 0;  // By the children of the box at `at_`.
};

}  // namespace

std::optional<BoxTitle> ParseBoxTitle(absl::string_view title) {
  if (!absl::ConsumeSuffix(&title, "%)")) return std::nullopt;
  size_t open = title.rfind(" (");
  while (open != title.npos && (open + 2 == title.size() || !IsDigit(title[open + 2])))
    open = title.substr(0, open).rfind(" (");
  if (open == title.npos) return std::nullopt;
  absl::string_view rest = title.substr(open + 2);
  const std::optional<int64_t> count = ParseCount(absl::StrReplaceAll(TakeWord(rest), {{",", ""}}));
  const size_t comma = rest.find(", ");
  if (!count.has_value() || comma == rest.npos) return std::nullopt;
  return BoxTitle{title.substr(0, open), *count, Trim(rest.substr(0, comma)),
                  absl::EndsWith(rest, ", 100"), absl::StrContains(rest, "%; ")};
}

absl::Status Drawing::Start(const xml::Tag& tag) {
  open_text_ = tag.name != "text"       ? nullptr
               : tag["id"] == "heading" ? &heading
               : tag["id"] == "legend"  ? &legend
                                        : nullptr;
  if (tag.name == "g" || tag.name == "a") {
    // flamegraph.pl may wrap a box's group in a link, or the reverse.
    box_ = {.kernel = tag["class"] == "kernel", .exact_weights = std::string(tag["data-v"])};
    if (tag["id"] == "boxes") unit = std::string(tag["data-unit"]);
    has_rect_ = false;
    TakeTitleFromScript(tag["onmouseover"], box_);
    TakeExactPlace(tag["data-x"], tag["data-w"], box_);
    by_profconv |= box_.exact;
    reversed |= tag["id"] == "boxes" && tag["class"] == "reversed";
  } else if (tag.name == "rect") {
    const std::optional<double> left = ParseLength(tag["x"]);
    const std::optional<double> width = ParseLength(tag["width"]);
    const std::optional<double> y = ParseLength(tag["y"]);
    has_rect_ = left.has_value() && width.has_value() && y.has_value();
    if (!has_rect_) return absl::OkStatus();
    box_.y = *y;
    TakeExactPlace(tag["fg:x"], tag["fg:w"], box_);
    if (!box_.exact) std::tie(box_.left, box_.width) = std::pair(*left, *width);
    if (!tag["onmouseover"].empty()) {
      TakeTitleFromScript(tag["onmouseover"], box_);
      return AddBox();
    }
  }
  return absl::OkStatus();
}

absl::Status Drawing::End(absl::string_view name, absl::string_view text) {
  if (open_text_ != nullptr) *std::exchange(open_text_, nullptr) = std::string(text);
  if (name == "title") box_.title = std::string(text);
  return name == "g" || name == "a" ? AddBox() : absl::OkStatus();
}

absl::Status Drawing::AddBox() {
  DrawnBox box = std::exchange(box_, {});
  if (!std::exchange(has_rect_, false) || box.title.empty()) return absl::OkStatus();
  const size_t bytes = box.title.size() + box.exact_weights.size() + 4 * sizeof(DrawnBox);
  boxes.push_back(std::move(box));
  return charge_.Add(bytes);
}

absl::Status ArrangeBoxes(std::vector<DrawnBox>& boxes, Diagnostics& diagnostics) {
  const auto [top, bottom] = std::minmax_element(
      boxes.begin(), boxes.end(), [](const DrawnBox& a, const DrawnBox& b) { return a.y < b.y; });
  const double downwards = RootMerit(*top) > RootMerit(*bottom) ? 1 : -1;
  std::stable_sort(boxes.begin(), boxes.end(), [&](const DrawnBox& a, const DrawnBox& b) {
    return std::tuple(a.y * downwards, a.left, a.width) <
           std::tuple(b.y * downwards, b.left, b.width);
  });
  if (boxes.size() > 1 && boxes[1].y == boxes[0].y)
    return InputError("the flame graph has no single box as its root");
  // flamegraph.pl rounds to a tenth of a pixel, and its root is about a thousand wide.
  constexpr long double kSlackOfRoot = 2e-4L;
  const long double slack = boxes[0].exact ? 0 : boxes[0].width * kSlackOfRoot;
  for (size_t parents = 0, row = 1; row < boxes.size();) {
    ParentFinder finder(boxes, parents, row, slack);
    for (parents = row; row < boxes.size() && boxes[row].y == boxes[parents].y; ++row) {
      const std::optional<uint32_t> parent = finder.Find(boxes[row], diagnostics);
      if (!parent.has_value())
        return InputError(
            absl::StrCat("the box ", Quoted(boxes[row].title), " stands on no other"));
      boxes[row].parent = *parent;
    }
  }
  return absl::OkStatus();
}

}  // namespace profconv::flamegraph
