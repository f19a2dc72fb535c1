#include "converters/formats/perf_report/tree_parser.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "converters/base/status.h"
#include "converters/formats/perf_report/options.h"
#include "converters/text/words.h"

namespace profconv::perf_report {
namespace {

// Rows are right-aligned, so they differ in indentation by a little. Trees start further in.
constexpr size_t kTreeIndent = 4;
constexpr size_t kDeepIndent = 10;

}  // namespace

void TreeParser::Start(const TableLine& row, char marker) {
  marker_ = marker;
  layout_ = marker != 0 ? Layout::kInteractive : Layout::kNone;
  indent_ = IndentOf(row.text);
  indented_ = interrupted_ = after_interruption_ = in_flat_chain_ = false;
  skipped_ = 0;
  chain_value_.reset();
  tree_.assign(1, Node{});
  places_.assign(1, Place{.line = row.number});
}

bool TreeParser::IsDeep(absl::string_view line) const {
  if (tree_.empty() || table_.header.hierarchy || (marker_ == '+')) return false;
  if (layout_ == Layout::kInteractive)
    return IndentOf(line) >= indent_ + 3 && FindLevel(line) == line.npos &&
           (!table_.has_symbols || indented_);
  return layout_ == Layout::kGraph && indented_ && IndentOf(line) >= indent_ + kDeepIndent;
}

bool TreeParser::IsMarked(absl::string_view line) const {
  if (tree_.empty()) return false;
  if (layout_ == Layout::kInteractive) {
    const TreeLine parsed = ParseInteractiveLine(line);
    return marker_ == '-' && parsed.value.has_value() && parsed.value->percent;
  }
  const TreeLine parsed = ParseGraphLine(line);
  return parsed.kind == TreeLine::kBranch ||
         (parsed.kind == TreeLine::kSpacer && layout_ == Layout::kGraph);
}

bool TreeParser::Add(const TableLine& line) {
  if (tree_.empty()) return false;
  if (layout_ == Layout::kInteractive) return AddInteractiveLine(line);
  return (layout_ != Layout::kChains && AddGraphLine(line)) ||
         (layout_ != Layout::kGraph && AddChainLine(line));
}

void TreeParser::Interrupt() {
  interrupted_ = after_interruption_ = tree_.size() > 1;
  in_flat_chain_ = false;
}

// With no bar or marker, a name has only its place and its looks to show that it is no prose.
bool TreeParser::IsBareFrame(const TableLine& line, const TreeLine& parsed) const {
  if (indented_) return parsed.column >= places_[1].column;
  return (!line.after_blank || double_spaced_) && IsFrameLike(parsed.name);
}

bool TreeParser::AddGraphLine(const TableLine& line) {
  const TreeLine parsed = ParseGraphLine(line.text);
  if (parsed.kind == TreeLine::kFrame) {
    if (tree_.size() == 1 || (parsed.bars == 0 && !IsBareFrame(line, parsed))) return false;
  } else if (parsed.kind == TreeLine::kRoot && layout_ == Layout::kNone &&
             !IsFrameLike(parsed.name)) {
    return false;  // "--- Original message ---"
  } else if (layout_ == Layout::kNone) {
    layout_ = Layout::kGraph;
    const size_t further_in = table_.header.hierarchy && indent_ > kTreeIndent ? 0 : kTreeIndent;
    indented_ = IndentOf(line.text) >= indent_ + further_in ||
                (table_.rowless && absl::StrContains(line.text, "  "));
  } else {
    double_spaced_ |= line.after_blank && !interrupted_;
  }
  if (parsed.squeezed) indented_ = false;
  if (parsed.kind == TreeLine::kSpacer ||
      (parsed.kind == TreeLine::kFrame && IsEllipsis(parsed.name))) {
    if (parsed.kind != TreeLine::kSpacer) Interrupt();
    return true;
  }
  // After a gap, only a branch in the column of one above it has a known parent.
  if (after_interruption_) {
    const auto is_sibling = [&](const Place& place) {
      return place.kind == TreeLine::kBranch && place.column == parsed.column;
    };
    const auto first_branch = std::find_if(places_.begin(), places_.end(), [](const Place& place) {
      return place.kind == TreeLine::kBranch;
    });
    if (!indented_ || parsed.kind != TreeLine::kBranch || first_branch == places_.end() ||
        !is_sibling(*first_branch)) {
      ++skipped_;
      return true;
    }
    after_interruption_ = false;
  }
  AddNode(line, parsed);
  return true;
}

bool TreeParser::AddInteractiveLine(const TableLine& line) {
  const TreeLine parsed = ParseInteractiveLine(line.text);
  if (marker_ != '-' || parsed.name.empty()) return false;
  if (tree_.size() == 1) {
    indented_ = parsed.column >= indent_ + kTreeIndent || table_.rowless;
    double_spaced_ |= line.after_blank;
    if (!indented_ && parsed.marker == 0 && !parsed.value && !IsFrameLike(parsed.name))
      return false;
  } else if (!parsed.value.has_value() || !parsed.value->percent) {
    // A row with no value is an only child, which nothing that is folded has.
    if (!parsed.value.has_value() && places_.back().marker == '+' && !indented_) return false;
    if (parsed.marker == 0 ? !IsBareFrame(line, parsed) : !indented_ && !IsFrameLike(parsed.name))
      return false;
  }
  if (after_interruption_ &&
      !(indented_ && parsed.value.has_value() && parsed.column == places_[1].column)) {
    ++skipped_;
    return true;
  }
  after_interruption_ = false;
  AddNode(line, parsed);
  return true;
}

bool TreeParser::AddChainLine(const TableLine& line) {
  TreeLine parsed{.kind = TreeLine::kFrame,
                  .column = static_cast<uint32_t>(IndentOf(line.text)),
                  .name = TrimLeft(line.text)};
  const bool is_zero_frame =
      parsed.name == "0" && (in_flat_chain_ || chain_value_) && !line.after_blank;
  const std::optional<Value> value = is_zero_frame ? std::nullopt : TakeValue(parsed.name);
  if (value.has_value() && parsed.name.empty()) {  // Flat.
    chain_value_ = value;
    table_.flat = true;
    in_flat_chain_ = false;
  } else if (value.has_value()) {  // Folded.
    const char separator = table_.header.separator != 0 ? table_.header.separator : ';';
    if (parsed.column > indent_ || FindLevel(parsed.name) != parsed.name.npos ||
        !IsFrameLike(parsed.name.substr(0, parsed.name.find(separator)))) {
      return false;
    }
    parsed.value = value;
    for (const absl::string_view name : absl::StrSplit(parsed.name, separator)) {
      parsed.name = name;
      AddNode(line, parsed, parsed.value.has_value() ? 0 : tree_.size() - 1);
      parsed.value.reset();
    }
  } else {
    const bool placed = parsed.column >= indent_ + kTreeIndent || IsFrameLike(parsed.name);
    if (!placed ||
        !(chain_value_.has_value() || (in_flat_chain_ && (!line.after_blank || double_spaced_))))
      return false;
    double_spaced_ |= line.after_blank;
    parsed.value = std::exchange(chain_value_, std::nullopt);
    AddNode(line, parsed, parsed.value.has_value() ? 0 : tree_.size() - 1);
    in_flat_chain_ = true;
  }
  layout_ = Layout::kChains;
  return true;
}

// For the name in which the input ends. With Children most names repeat, so the beginning of an
// earlier one is likelier than a new function.
bool TreeParser::MayBeCut(absl::string_view name) const {
  if (name.empty() || name[0] == '-' || (IsDigit(name[0]) && name[0] != '0')) return true;
  bool begins_other = false;
  for (NameId id = 0; id < table_.names.size() && table_.has_children(); ++id) {
    if (table_.names[id].text == absl::StripSuffix(name, " (inlined)")) return false;
    begins_other |= absl::StartsWith(table_.names[id].text, name.substr(0, name.rfind(" (")));
  }
  return begins_other;
}

void TreeParser::AddNode(const TableLine& line, const TreeLine& parsed, uint32_t parent) {
  if (line.unterminated && parsed.name.end() == line.text.end() && MayBeCut(parsed.name)) {
    context_.diagnostics.Report(Code::kDamagedRecord,
                                "skipped a frame, since the input may end inside it", line.number,
                                parsed.name);
    return Interrupt();
  }
  const NameId name = table_.names.Intern(parsed.name);
  if (line.clipped || (parsed.name.size() == kLongestTreeName && !table_.header.states_graph))
    table_.names[name].marks |= ir::CLIPPED;
  if (parsed.value.has_value()) table_.percent_values = parsed.value->percent;
  tree_.push_back({parent, name, parsed.value.value_or(Value{}).number,
                   parsed.value ? Node::kValued : Node::kRun, parsed.marker == '+'});
  places_.push_back(
      {line.number, parsed.column, parsed.bars, parsed.kind, parsed.last, parsed.marker});
}

Nesting TreeParser::Nest(const Entry& entry) {
  if (layout_ == Layout::kChains) return {tree_.size()};
  if (layout_ == Layout::kGraph) return (indented_ ? NestByColumns : NestByBars)(places_, tree_);
  const auto is_further_in = [&](const Place& place) {
    return place.column > places_[1].column + 2;
  };
  if (indented_ && (!table_.rowless || std::any_of(places_.begin(), places_.end(), is_further_in)))
    return NestByIndent(places_, tree_);

  const Figures& figures = entry.figures[0];
  tree_[0].value = !table_.percent_values  ? 1e30
                   : table_.rowless        ? 100
                   : table_.has_children() ? figures.children
                                           : figures.self;
  const double rounding = table_.percent_values ? kRounding : 0;
  Nesting nesting = NestByValues(
      places_, GraphOptions::From(context_.options).mode == GraphMode::kFractal, rounding, tree_);
  if (!nesting.fault.empty() && GraphOptions::From(context_.options).mode == GraphMode::kAuto) {
    Tree fractal = tree_;
    const Nesting other = NestByValues(places_, true, rounding, fractal);
    if (other.fault.empty()) {
      tree_ = std::move(fractal);
      nesting = other;
    }
  }
  return nesting;
}

void TreeParser::Finish(Entry& entry) {
  if (tree_.size() > 1) {
    const Nesting nesting = Nest(entry);
    Diagnostics& diagnostics = context_.diagnostics;
    diagnostics.Report(Code::kGuessedStructure,
                       "the tree has lost its indentation, and a row that fits under more than one "
                       "other was put under the deepest",
                       entry.line, {}, nesting.guessed);
    diagnostics.Report(Code::kSkippedLines,
                       "skipped a line of a tree, since lines above it are missing", entry.line, {},
                       skipped_);
    if (!nesting.fault.empty()) {
      const int64_t line = places_[nesting.good].line;
      diagnostics.Report(Code::kDamagedRecord,
                         absl::StrCat("skipped the rest of a tree, since ", nesting.fault), line,
                         table_.names[tree_[nesting.good].name].text);
      first_damage_.Update(InputError(line, nesting.fault));
      tree_.resize(nesting.good);
    }
    // What was cut off may have been below the last row.
    if (after_interruption_ || !nesting.fault.empty() || places_[tree_.size() - 1].marker == '-')
      tree_.back().folded = true;
    table_.layout = layout_;
    if (tree_.size() > 1) entry.tree = tree_;
  }
  tree_.clear();
}

}  // namespace profconv::perf_report
