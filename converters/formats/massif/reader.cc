// clang-format off
// Reads the output file of valgrind's massif: the heap at its peak.
//
//   snapshot=8
//   mem_heap_B=1000000
//   heap_tree=peak
//   n1: 1000000 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
//    n2: 1000000 0x1091E0: Basket(unsigned long) (orchard.cc:18)
//     n0: 800000 0x109204: PickApples() (orchard.cc:22)
//     n0: 200000 in 2 places, all below massif's threshold (20.00%)
//
//   file     = ["desc:" text "cmd:" text "time_unit:" text] {snapshot}
//   snapshot = "snapshot=" number {key "=" value} "heap_tree=" ("empty" | kind node)
//   node     = "n" callers ":" bytes (address ":" name [place] | text) {node}
//
// The tree runs from callee to caller, and its bytes are inclusive.
// clang-format on

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/lines/wrapped_lines.h"
#include "converters/common/stacks/inclusive_tree.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/common/stacks/valgrind_frame.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::massif {
namespace {

// massif's --depth is at most 200. Each node's stack is built anew, so depth costs time.
constexpr size_t kMaxDepth = 512;

struct Row {
  int64_t callers = 0;
  int64_t bytes = 0;
  size_t indent = 0;
  std::string text;
  int64_t line = 0;
};

struct Snapshot {
  auto Merit() const { return std::tuple(!rows.empty(), is_peak, bytes); }

  std::string title;  // "snapshot=8"
  int64_t line = 0;
  std::optional<int64_t> bytes;
  bool is_peak = false;
  std::vector<Row> rows;
};

std::optional<Row> ParseRow(absl::string_view line) {
  Row row{.indent = IndentOf(line)};
  absl::string_view word = TakeWord(line);
  if (!absl::ConsumePrefix(&word, "n") || !absl::ConsumeSuffix(&word, ":")) return std::nullopt;
  const std::optional<int64_t> callers = ParseCount(word);
  const std::optional<int64_t> bytes = ParseCount(TakeWord(line));
  if (!callers.has_value() || !bytes.has_value()) return std::nullopt;
  row.callers = *callers;
  row.bytes = *bytes;
  row.text = std::string(TrimLeft(line));
  return row;
}

bool StartsSnapshot(absl::string_view line) {
  return TakeShape(line = TrimLeft(line), "snapshot=*") && line.empty();
}

bool IsRule(absl::string_view line) { return absl::StartsWith(TrimLeft(line), "#-----"); }

bool IsField(absl::string_view line) {
  line = TrimLeft(line);
  return absl::StartsWith(line, "time=") || absl::StartsWith(line, "mem_") ||
         absl::StartsWith(line, "heap_tree=");
}

LineRole RoleOf(absl::string_view line) {
  if (IsField(line) || ParseRow(line).has_value()) return LineRole::kResumes;
  return StartsSnapshot(line) || IsBoundary(line) ? LineRole::kEnds : LineRole::kStray;
}

bool CompletesRow(absl::string_view so_far, absl::string_view next) {
  const Frame frame = ParseValgrindFrame(ParseRow(so_far)->text);
  const bool whole = !frame.file.empty() || !frame.binary.empty() || absl::EndsWith(so_far, "%)") ||
                     absl::EndsWith(so_far, "etc.") || absl::EndsWith(so_far, "???") ||
                     absl::StrContains(so_far, " : ");
  return !whole && !IsRule(next) && RoleOf(next) == LineRole::kStray;
}

// How many lines of header there are before the first snapshot.
std::optional<size_t> FindSnapshot(LineReader& lines) {
  return FindResumption(lines, 0, [](absl::string_view line) {
    return StartsSnapshot(line) ? LineRole::kResumes : LineRole::kStray;
  });
}

class MassifReader final : public SectionReader {
 public:
  explicit MassifReader(const ReadContext& context)
      : context_(context), builder_(context.NewBuilder()) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    if (started_) DamageLog(context_.diagnostics).SkipLines(gap);
    started_ = true;
    for (size_t count = *FindSnapshot(lines); count > 0; --count) {
      const absl::string_view key = FirstWord(lines.Text());
      const bool is_header = key == "desc:" || key == "cmd:" || key == "time_unit:";
      if (is_header) builder_.AddHeaderLine(lines.Text());
      PassLine(lines, is_header);
    }
    Snapshot snapshot = ReadSnapshot(lines);
    // With --xtree-memory, the snapshots are different measures, and the first is the bytes in use.
    const bool is_other_measure =
        !best_.rows.empty() && absl::StartsWith(best_.rows[0].text, "curB ");
    if (is_other_measure) return absl::OkStatus();
    largest_ = std::max(largest_, snapshot.bytes.value_or(0));
    if (snapshot.Merit() > best_.Merit()) best_ = std::move(snapshot);
    return absl::OkStatus();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view line = TrimLeft(lines.Text(IsRule(lines.Text()) ? 1 : 0));
    return !gap.has_boundary && StartsSnapshot(line) && line != "snapshot=0";
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    if (best_.rows.empty())
      return NoSamplesError(best_.line, "no snapshot of the massif file has a tree");
    if (!best_.is_peak && best_.bytes < largest_) {
      context_.diagnostics.Report(
          Code::kEstimated,
          absl::StrCat("no snapshot is marked as the peak; read the largest with a tree, though "
                       "one without a tree has ",
                       largest_, " bytes"),
          best_.line);
    }
    builder_.AddHeaderLine(best_.title);
    if (best_.bytes.has_value()) {
      context_.claims.push_back({.type = "inuse_space",
                                 .value = static_cast<double>(*best_.bytes),
                                 .source = "mem_heap_B",
                                 .line = best_.line});
    }
    const InclusiveTree::Column bytes{builder_.AddSampleType("inuse_space", "bytes")};
    ASSIGN_OR_RETURN(const InclusiveTree tree, BuildTree(best_.rows));
    RETURN_IF_ERROR(tree.AddSamples(InclusiveTree::Order::kCalleeFirst, {bytes}, builder_,
                                    context_.diagnostics));
    return std::move(builder_).Finish();
  }

 private:
  void PassLine(LineReader& lines, bool is_known) {
    if (is_known || IsRule(lines.Text())) return lines.Advance();
    SkipStrayLines(lines, 1, "the massif file", context_.diagnostics);
  }

  Snapshot ReadSnapshot(LineReader& lines) {
    Snapshot snapshot{.title = std::string(TrimLeft(lines.Text())), .line = lines.Peek()->number};
    lines.Advance();
    while (const std::optional<size_t> ahead = FindResumption(lines, 0, RoleOf)) {
      for (size_t i = 0; i < *ahead; ++i) PassLine(lines, false);
      absl::string_view line = TrimLeft(lines.Text());
      if (IsField(line)) {
        snapshot.is_peak |= line == "heap_tree=peak";
        if (absl::ConsumePrefix(&line, "mem_heap_B=")) snapshot.bytes = ParseCount(line);
        lines.Advance();
      } else if (lines.Peek()->unterminated && line.back() != ')' && line.back() != '?') {
        DamageLog(context_.diagnostics).SkipRecord(*lines.Peek(), "it is cut short");
        lines.Advance();
      } else {
        const JoinedLines joined = JoinWrapped(lines, 0, CompletesRow);
        snapshot.rows.push_back(*ParseRow(joined.text));
        snapshot.rows.back().line = lines.Peek()->number;
        lines.Advance(joined.count);
      }
    }
    return snapshot;
  }

  // Indentation gives the depth. Where a paste has lost it, the numbers of callers do.
  absl::StatusOr<InclusiveTree> BuildTree(const std::vector<Row>& rows) {
    struct OpenNode {
      InclusiveTree::NodeId id;
      int64_t callers_to_come;
    };
    InclusiveTree tree;
    std::vector<OpenNode> path;
    const auto close_to = [&](size_t depth) {
      for (; path.size() > depth; path.pop_back()) {
        if (path.back().callers_to_come > 0) tree.MarkIncomplete(path.back().id);
      }
    };
    const bool indented = rows.size() > 1 && rows[1].indent > rows[0].indent;
    for (const Row& row : rows) {
      while (!indented && !path.empty() && path.back().callers_to_come <= 0) path.pop_back();
      const size_t depth = indented ? row.indent - rows[0].indent : path.size();
      const bool is_root = absl::StartsWith(row.text, "(") || absl::StartsWith(row.text, "curB ");
      if (depth > path.size() || is_root != (&row == rows.data()) || is_root != (depth == 0))
        return InputError(row.line, "the row has no place in massif's tree: are lines missing?");
      if (depth > kMaxDepth) return InputError(row.line, "the tree is deeper than massif's can be");
      close_to(depth);
      InclusiveTree::Node node{.weight = row.bytes, .line = row.line};
      if (!is_root) {
        node.parent = path.back().id;
        --path.back().callers_to_come;
        node.frame = InternFrame(row);
      }
      path.push_back({tree.Add(node), row.callers});
    }
    close_to(0);
    return tree;
  }

  LocationId InternFrame(const Row& row) {
    const Frame frame = ParseValgrindFrame(row.text);
    if (frame.name == kNotShown && row.bytes > 0) {
      context_.diagnostics.Report(Code::kHiddenWeight,
                                  "places below massif's threshold are [not shown]", row.line);
    }
    return InternNamedOrAddress(builder_, frame);
  }

  const ReadContext& context_;
  ProfileBuilder builder_;
  Snapshot best_;
  int64_t largest_ = 0;
  bool started_ = false;
};

bool MayStart(absl::string_view line) {
  return absl::StartsWith(line, "desc: ") || absl::StartsWith(line, "snapshot=");
}

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  const std::optional<size_t> start = FindSnapshot(lines);
  if (!start.has_value()) return Match::kNo;
  const auto role_of = [](absl::string_view line) {
    return absl::StartsWith(TrimLeft(line), "mem_heap_B=") ? LineRole::kResumes : LineRole::kStray;
  };
  return FindResumption(lines, *start, role_of).has_value() ? Match::kCertain : Match::kNo;
}

}  // namespace
}  // namespace profconv::massif

namespace profconv {

Format MassifFormat() {
  return {.name = "massif",
          .description = "valgrind's heap profile, at its peak",
          .reader = TextReader{.detect = massif::Detect,
                               .open = OpenSectionWith<massif::MassifReader>,
                               .may_start = massif::MayStart,
                               .first_bytes = "ds"}};
}

}  // namespace profconv
