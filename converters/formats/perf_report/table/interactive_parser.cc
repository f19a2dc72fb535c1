#include <algorithm>
#include <utility>

#include "converters/formats/perf_report/table/layout_parsers.h"
#include "converters/text/words.h"

namespace profconv::perf_report {
namespace {

// Each level of the interactive view is indented by this many columns.
constexpr size_t kViewStep = 3;
// Where the trees have counts or periods, the row's percentage does not bound them.
constexpr double kUnbounded = 1e30;

}  // namespace

bool InteractiveParser::IsDeep(absl::string_view line) const {
  return IndentOf(line) >= draft_.indent + kViewStep && FindLevel(line) == line.npos &&
         (!draft_.table.has_symbols || draft_.indented);
}

bool InteractiveParser::IsMarked(absl::string_view line) const {
  const TreeLine parsed = ParseInteractiveLine(line);
  return draft_.marker == '-' && parsed.value.has_value() && parsed.value->percent;
}

bool InteractiveParser::Add(const TableLine& line) {
  const TreeLine parsed = ParseInteractiveLine(line.text);
  if (draft_.marker != '-' || parsed.name.empty()) return false;
  // The nesting of a line at the margin is lost with its indentation.
  const bool is_displaced = draft_.tree.size() > 1 && draft_.indented && IndentOf(line.text) <= 1 &&
                            draft_.places[1].column > kTreeIndent;
  if (is_displaced && draft_.IsWrappedFrame(line, {.name = parsed.name})) {
    draft_.Interrupt();
    ++draft_.skipped;
    return true;
  }
  if (draft_.tree.size() == 1) {
    draft_.indented = parsed.column >= draft_.indent + kTreeIndent || draft_.table.rowless;
    draft_.double_spaced |= line.after_blank;
    if (!draft_.indented && parsed.marker == 0 && !parsed.value && !IsFrameLike(parsed.name))
      return false;
  } else if (!parsed.value.has_value() || !parsed.value->percent) {
    // A row with no value is an only child, and a folded row shows no child.
    if (!parsed.value.has_value() && draft_.places.back().marker == '+' && !draft_.indented)
      return false;
    if (parsed.marker == 0 ? !draft_.IsBareFrame(line, parsed)
                           : !draft_.indented && !IsFrameLike(parsed.name))
      return false;
  }
  if (draft_.after_interruption &&
      !(draft_.indented && parsed.value.has_value() && parsed.column == draft_.places[1].column)) {
    ++draft_.skipped;
    return true;
  }
  draft_.after_interruption = false;
  draft_.AddNode(line, parsed);
  return true;
}

Nesting InteractiveParser::Nest(const Figures& row) {
  const PrintedTable& table = draft_.table;
  const std::vector<Place>& places = draft_.places;
  Tree& tree = draft_.tree;
  const auto is_further_in = [&](const Place& place) {
    return place.column >= places[1].column + kViewStep;
  };
  if (draft_.indented &&
      (!table.rowless || std::any_of(places.begin(), places.end(), is_further_in)))
    return NestByIndent(places, tree);

  tree[0].value = !table.percent_values  ? kUnbounded
                  : table.rowless        ? 100
                  : table.has_children() ? row.children
                                         : row.self;
  const double rounding = table.percent_values ? kRounding : 0;
  const Nesting nesting = NestByValues(places, mode_ == GraphMode::kFractal, rounding, tree);
  if (nesting.fault.empty() || mode_ != GraphMode::kAuto) return nesting;
  Tree fractal = tree;
  const Nesting as_fractal = NestByValues(places, true, rounding, fractal);
  if (!as_fractal.fault.empty()) return nesting;
  tree = std::move(fractal);
  return as_fractal;
}

}  // namespace profconv::perf_report
