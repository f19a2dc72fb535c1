#include "converters/formats/flamegraph/reader.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/common/stacks/inclusive_tree.h"
#include "converters/formats/flamegraph/drawing.h"
#include "converters/formats/flamegraph/own_titles.h"

namespace profconv::flamegraph {
namespace {

// `unit` is the tool's --countname.
InclusiveTree::Column AddTypeOfUnit(absl::string_view unit, ProfileBuilder& builder) {
  constexpr std::pair<absl::string_view, int64_t> kTimes[] = {{"ns", 1},
                                                              {"nanoseconds", 1},
                                                              {"us", 1000},
                                                              {"\u00b5s", 1000},
                                                              {"microseconds", 1000},
                                                              {"ms", 1'000'000},
                                                              {"s", 1'000'000'000},
                                                              {"milliseconds", 1'000'000},
                                                              {"seconds", 1'000'000'000}};
  for (const auto& [name, nanoseconds] : kTimes) {
    if (unit == name) return {builder.AddSampleType("time", "nanoseconds"), nanoseconds};
  }
  if (unit == "bytes") return {builder.AddSampleType("space", "bytes")};
  return {builder.AddSampleType(unit.empty() ? "samples" : unit, "count")};
}

// With --nameattr a title can be any text, and then only the box's width tells its weight.
InclusiveTree::Node NodeOfBareTitle(const DrawnBox& box, const DrawnBox& root, int64_t total,
                                    Diagnostics& diagnostics) {
  diagnostics.Report(Code::kEstimated, "a title has no count, so its box's width gives the weight",
                     0, box.title);
  constexpr int64_t kWidthsInRoot = 10'000;  // A width is rounded to about this part of the root's.
  const long double share = root.width > 0 ? std::clamp(box.width / root.width, 0.0L, 1.0L) : 0;
  return {.weight = std::llround(share * total), .rounding = 1 + total / kWidthsInRoot};
}

absl::StatusOr<Profile> ReadCountedTitles(const Drawing& drawing, const ReadContext& context) {
  const DrawnBox& root = drawing.boxes[0];
  const std::optional<BoxTitle> all = ParseBoxTitle(root.title);
  if (!all.has_value())
    return InputError(absl::StrCat("the flame graph's root has no count: ", Quoted(root.title)));
  ProfileBuilder builder = context.NewBuilder();
  InclusiveTree tree;
  bool is_differential = false;
  for (const DrawnBox& box : drawing.boxes) {
    const std::optional<BoxTitle> title = ParseBoxTitle(box.title);
    if (!title.has_value() && absl::EndsWith(box.title, "%)"))
      return InputError(absl::StrCat("cannot read the count of the box ", Quoted(box.title)));
    // A count is rounded if the stacks had fractions, or were scaled with --factor.
    InclusiveTree::Node node = title.has_value()
                                   ? InclusiveTree::Node{.weight = title->count, .rounding = 1}
                                   : NodeOfBareTitle(box, root, all->count, context.diagnostics);
    is_differential |= title.has_value() && title->has_change;
    const absl::string_view name = title.has_value() ? title->name : box.title;
    node.parent = &box == &root ? InclusiveTree::kTop : box.parent + 1;
    node.incomplete = &box == &root && (all->is_whole || name == "all");
    if (!node.incomplete)
      node.frame = builder.InternFrame({.name = name.empty() ? kUnknown : name});
    tree.Add(node);
  }
  context.diagnostics.Report(
      Code::kHiddenWeight, "boxes that were too narrow to draw count as their callers' own weight");
  if (is_differential) {
    context.diagnostics.Report(Code::kNotExpressed,
                               "the graph is differential; only the widths, its 'after', are read");
  }
  RETURN_IF_ERROR(tree.AddSamples(InclusiveTree::Order::kCallerFirst,
                                  {AddTypeOfUnit(all->unit, builder)}, builder,
                                  context.diagnostics));
  return std::move(builder).Finish();
}

bool HasWeights(const Drawing& drawing) {
  return drawing.by_profconv ||
         std::any_of(drawing.boxes.begin(), drawing.boxes.end(),
                     [](const DrawnBox& box) { return ParseBoxTitle(box.title).has_value(); });
}

Match DetectSvg(absl::string_view head) {
  if (xml::RootElement(head) != "svg") return Match::kNo;
  // The parser refuses these before the first box, and its error says why.
  if (absl::StrContains(head, "<!ENTITY") || absl::StrContains(head, "<!ATTLIST"))
    return Match::kLikely;
  Drawing drawing(nullptr);
  xml::ParseHead(head, drawing);
  return HasWeights(drawing) ? Match::kCertain : Match::kPossible;
}

absl::StatusOr<Profile> ReadSvg(Input& input, const ReadContext& context) {
  Drawing drawing(&context.memory);
  RETURN_IF_ERROR(xml::Parse(input, drawing, context.memory));
  if (drawing.boxes.empty() || !HasWeights(drawing))
    return NoSamplesError(0, "the SVG has no boxes whose titles give a weight");
  // The roots that --group-by added cannot be told from the sampled frames.
  if (drawing.reversed)
    return InputError(
        "this graph was drawn with --reverse; convert the profile that it was made from");
  RETURN_IF_ERROR(ArrangeBoxes(drawing.boxes, context.diagnostics));
  return drawing.by_profconv ? ReadOwnTitles(drawing, context)
                             : ReadCountedTitles(drawing, context);
}

}  // namespace

DocumentReader SvgReader() { return {.detect = DetectSvg, .read = ReadSvg}; }

}  // namespace profconv::flamegraph
