// clang-format off
// Reads a call tree that was copied from Apple's Instruments with Edit > Deep Copy.
//
//   Weight           → Self Weight →   → Symbol Name
//   2.00 s  100.0%   → 0 s         →   → Cider (812)
//   2.00 s  100.0%   → 750.00 ms   →   →  main
//   1.25 s   62.5%   → 1.25 s      →   →   squeeze()
//
//   table = heading {row}                  The arrows stand for tabs, and the columns vary.
//   row   = {amount [percent] tab} spaces symbol
//
// Each level has one more space before its symbol.
// clang-format on

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/stacks/inclusive_tree.h"
#include "converters/formats/instruments/table.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::instruments {
namespace {

// A row in the tree. Node 0 is the parent of the outermost rows.
struct Node {
  Row row;
  uint32_t parent = 0;
  LocationId frame = 0;  // 0 for a process or a thread.
  LabelSetId labels = 0;
  double children = 0;  // The sum of their weights,
  double rounding = 0;  // and of the rounding of all the weights that are compared with it.
};

// "Cider (812)"
bool TakeProcess(absl::string_view symbol, std::string& name, std::string& pid) {
  absl::string_view number = TakeLastWord(symbol);
  if (!absl::ConsumePrefix(&number, "(") || !absl::ConsumeSuffix(&number, ")") ||
      !IsDigits(number) || symbol.empty())
    return false;
  name = std::string(Trim(symbol));
  pid = std::string(number);
  return true;
}

// "Main Thread  0x1b59", "Main Thread (0x1b59)" or "main 0x1b59 (Cider, pid: 812)"
bool TakeThread(absl::string_view symbol, std::string& name, std::string& tid) {
  if (absl::StrContains(symbol, ", pid: ")) symbol = symbol.substr(0, symbol.rfind(" ("));
  const absl::string_view id = absl::StripSuffix(absl::StripPrefix(TakeLastWord(symbol), "("), ")");
  const std::optional<uint64_t> number = ParseAddress(id);
  if (!absl::StartsWith(id, "0x") || !number.has_value() || symbol.empty()) return false;
  name = std::string(Trim(symbol));
  tid = absl::StrCat(*number);
  return true;
}

class DeepCopyReader final : public SectionReader {
 public:
  explicit DeepCopyReader(const ReadContext& context)
      : diagnostics_(context.diagnostics),
        damage_(context.diagnostics),
        builder_(context.NewBuilder()) {}

  absl::Status Read(LineReader& lines, const Gap& /*gap*/) override {
    const std::optional<Heading> heading = ParseHeading(lines.Text());
    if (!heading.has_value()) {
      return InputError(lines.Peek()->number,
                        "the Deep Copy has lost its tabs, and with them the depth of its rows; "
                        "paste it into a file as plain text");
    }
    heading_ = *heading;
    builder_.AddHeaderLine(lines.Text());
    lines.Advance();
    const auto role_of = [&](absl::string_view line) {
      if (ParseRow(line, heading_).has_value()) return LineRole::kResumes;
      return IsBoundary(line) || ParseHeading(line).has_value() ? LineRole::kEnds
                                                                : LineRole::kStray;
    };
    while (const std::optional<size_t> ahead = FindResumption(lines, 0, role_of)) {
      SkipStrayLines(lines, *ahead, "the call tree", diagnostics_);
      RETURN_IF_ERROR(AddRow(*lines.Peek()));
      lines.Advance();
    }
    if (!lines.Text().empty() && IsDigit(TrimLeft(lines.Text())[0])) {
      damage_.SkipRecord(*lines.Peek(), "its cells cannot be read");
      lines.Advance();
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    RETURN_IF_ERROR(damage_.Check(std::ssize(nodes_) - 1));
    CheckOutermostRows();
    if (dimension_ == Dimension::kBytes && heading_.count.has_value())
      RETURN_IF_ERROR(AddInclusive(&Row::count, builder_.AddSampleType("inuse_objects", "count")));
    const int type = AddMainType();
    if (heading_.self.has_value() && !IsInverted()) {
      AddSelfColumn(type);
    } else {
      RETURN_IF_ERROR(AddInclusive(&Row::total, type));
    }
    return std::move(builder_).Finish();
  }

 private:
  absl::Status AddRow(const Line& line) {
    Node node{*ParseRow(line.text, heading_)};
    const Row& row = node.row;
    node.row.line = line.number;
    if (nodes_.size() == 1) first_indent_ = row.indent;
    const size_t depth = row.indent - first_indent_;
    if (depth > path_.size()) {
      damage_.SkipRecord(line, "its indentation puts it under no row of the call tree");
      return absl::OkStatus();
    }
    if (depth + 1 >= kMaxStackFrames) return TooDeepError(line.number);
    for (const Amount& amount : {row.total, row.self}) {
      if (amount.value == 0) continue;
      if (dimension_.value_or(amount.dimension) != amount.dimension)
        return InputError(line.number, "the row's unit is of another kind than the first row's");
      dimension_ = amount.dimension;
    }
    path_.resize(depth);
    node.parent = path_.empty() ? 0 : path_.back();
    node.rounding = static_cast<double>(row.total.rounding + row.self.rounding);
    nodes_[node.parent].children += static_cast<double>(row.total.value);
    nodes_[node.parent].rounding += static_cast<double>(row.total.rounding);
    Identify(node);
    if (node.parent == 0 && node.frame != 0 && !pid_.empty()) {
      diagnostics_.Report(Code::kGuessedStructure,
                          "a function is indented like a process, so its weight may count twice",
                          line.number, line.text);
    }
    path_.push_back(nodes_.size());
    nodes_.push_back(std::move(node));
    return absl::OkStatus();
  }

  // Processes and threads come before any frame, and become labels.
  void Identify(Node& node) {
    std::string thread;
    std::string tid;
    const Node& parent = nodes_[node.parent];
    const bool is_process = node.parent == 0 && TakeProcess(node.row.symbol, process_, pid_);
    if (is_process || (parent.frame == 0 && TakeThread(node.row.symbol, thread, tid))) {
      node.labels = builder_.InternTextLabels(
          {{kCommLabel, process_}, {kPidLabel, pid_}, {kTidLabel, tid}, {"thread", thread}});
    } else {
      node.labels = parent.labels;
      node.frame = builder_.InternFrame({.name = node.row.symbol});
    }
  }

  // The outermost rows overlap if a callee is indented like its caller, or with "Top Functions".
  void CheckOutermostRows() {
    constexpr double kLastDigit = 0.1;
    double percent = 0;
    for (const Node& node : nodes_) {
      if (node.parent != 0 || node.row.percent == 0) continue;
      percent += node.row.percent - kLastDigit;
      if (percent <= 100) continue;
      return diagnostics_.Report(
          Code::kOverlap,
          "the outermost rows add up to more than 100%, so some weight counts twice",
          node.row.line);
    }
  }

  int AddMainType() {
    if (dimension_ == Dimension::kTime) return builder_.AddSampleType("cpu", "nanoseconds");
    if (dimension_ == Dimension::kBytes) return builder_.AddSampleType("inuse_space", "bytes");
    return builder_.AddSampleType(dimension_ == Dimension::kCycles ? "cycles" : "samples", "count");
  }

  bool HasBothColumns() const {
    return heading_.self.has_value() && heading_.self != heading_.total;
  }

  // With "Invert Call Tree", an outermost frame has all its weight as its own, and children too.
  bool IsInverted() const {
    bool has_children = false;
    for (const Node& node : nodes_) {
      if (node.frame == 0) continue;
      const bool outermost = nodes_[node.parent].frame == 0;
      if (node.row.self.value != (outermost ? node.row.total.value : 0)) return false;
      has_children |= outermost && node.children > node.rounding;
    }
    return HasBothColumns() && has_children;
  }

  // The Weight column is rounded more coarsely, and only shows where rows are missing.
  void AddSelfColumn(int type) {
    std::vector<StackId> stacks(nodes_.size());
    for (size_t id = 1; id < nodes_.size(); ++id) {
      const Node& node = nodes_[id];
      const StackId caller = stacks[node.parent];
      stacks[id] = node.frame != 0 ? builder_.Push(caller, node.frame) : caller;
      if (node.row.self.value > 0)
        builder_.Add(builder_.Sample(stacks[id], node.labels), type, node.row.self.value);
      if (!HasBothColumns()) continue;
      const double rest =
          static_cast<double>(node.row.total.value - node.row.self.value) - node.children;
      if (rest > node.rounding) {
        diagnostics_.Report(Code::kHiddenWeight, "rows that the text leaves out are [not shown]",
                            node.row.line);
        const StackId hidden = builder_.Push(stacks[id], builder_.InternFrame({.name = kNotShown}));
        builder_.Add(builder_.Sample(hidden, node.labels), type, static_cast<int64_t>(rest));
      } else if (-rest > node.rounding) {
        diagnostics_.Report(Code::kSumMismatch,
                            "a row's self weight and its callees add up to more than its weight",
                            node.row.line);
      }
    }
  }

  absl::Status AddInclusive(Amount Row::*column, int type) {
    InclusiveTree tree;
    for (size_t id = 1; id < nodes_.size(); ++id) {
      const Node& node = nodes_[id];
      const Amount& amount = node.row.*column;
      if (amount.rounding > 0) builder_.sample_type(type).set_accuracy(ir::SampleType::ESTIMATED);
      tree.Add(
          {node.parent, node.frame, node.labels, amount.value, amount.rounding, node.row.line});
    }
    using Order = InclusiveTree::Order;
    return tree.AddSamples(IsInverted() ? Order::kCalleeFirst : Order::kCallerFirst, {{type}},
                           builder_, diagnostics_);
  }

  Diagnostics& diagnostics_;
  DamageLog damage_;
  ProfileBuilder builder_;
  Heading heading_;
  std::vector<Node> nodes_{1};
  std::vector<uint32_t> path_;  // From the outermost row to the last.
  size_t first_indent_ = 0;
  std::optional<Dimension> dimension_;
  std::string process_;
  std::string pid_;
};

bool MayStart(absl::string_view line) {
  return absl::EndsWith(line, "Symbol Name") || absl::EndsWith(line, "Symbol Names") ||
         absl::StartsWith(line, "Weight\t") || absl::StartsWith(line, "Running Time\t");
}

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  const absl::string_view first_row = lines.Text(lines.Text(1).empty() ? 2 : 1);
  if (const std::optional<Heading> heading = ParseHeading(lines.Text()))
    return ParseRow(first_row, *heading).has_value() ? Match::kCertain : Match::kNo;
  // A table whose tabs became spaces is claimed, so that the user learns what is wrong with it.
  const bool lost_tabs =
      absl::StrContains(lines.Text(), " Self Weight ") && absl::StrContains(first_row, "% ");
  return lost_tabs ? Match::kLikely : Match::kNo;
}

}  // namespace
}  // namespace profconv::instruments

namespace profconv {

Format InstrumentsFormat() {
  return {.name = "instruments",
          .description = "a Deep Copy of a call tree in Apple's Instruments",
          .reader = TextReader{.detect = instruments::Detect,
                               .open = OpenSectionWith<instruments::DeepCopyReader>,
                               .may_start = instruments::MayStart,
                               .first_bytes = "WR",
                               .last_bytes = "es"}};
}

}  // namespace profconv
