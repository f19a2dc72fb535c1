// clang-format off
// Reads what valgrind's ms_print makes of a massif file: the largest of its detailed snapshots.
//
//   99.48% (20,000B) (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
//   ->79.58% (16,000B) 0x1091E0: Basket (orchard.cc:18)
//   | ->79.58% (16,000B) 0x109204: main (orchard.cc:22)
//   |
//   ->19.90% (4,000B) in 3 places, all below ms_print's threshold (20.00%)
//
// The tree runs from callee to caller, and each level moves the arrow two columns to the right.
// clang-format on

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/stacks/inclusive_tree.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/common/stacks/valgrind_frame.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::ms_print {
namespace {

constexpr size_t kMaxDepth = 512;  // massif's --depth is at most 200.

struct Row {
  size_t column = 0;  // Of the text after the arrow.
  bool is_root = false;
  int64_t bytes = 0;
  std::string text;
  int64_t line = 0;
};

std::optional<Row> ParseRow(absl::string_view line) {
  absl::string_view rest = absl::ClippedSubstr(line, line.find_first_not_of(" \t|"));
  const bool is_root = !absl::ConsumePrefix(&rest, "->");
  const size_t column = line.size() - rest.size();
  if (!ParsePercent(TakeWord(rest)).has_value()) return std::nullopt;
  absl::string_view amount = TakeWord(rest);
  if (!absl::ConsumePrefix(&amount, "(") || !absl::ConsumeSuffix(&amount, "B)"))
    return std::nullopt;
  const std::optional<int64_t> bytes = ParseGroupedCount(amount);
  if (!bytes.has_value() || (is_root && !absl::StrContains(rest, " allocation ")))
    return std::nullopt;
  return Row{column, is_root, *bytes, std::string(TrimLeft(rest))};
}

bool IsBars(absl::string_view line) { return line.find_first_not_of(" \t|") == line.npos; }

// The rules, the titles and the rows of figures between two trees.
bool IsOfTable(absl::string_view line) {
  return absl::StrContains(line, "useful-heap(B)") ||
         line.find_first_not_of(" \t-0123456789,") == line.npos;
}

class PrintReader final : public SectionReader {
 public:
  explicit PrintReader(const ReadContext& context)
      : context_(context), damage_(context.diagnostics) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    const Line& line = *lines.Peek();
    if (!rows_.empty()) damage_.SkipLines(gap);
    if (std::optional<Row> row = ParseRow(line.text);
        row.has_value() && line.unterminated && line.text.back() != ')') {
      damage_.SkipRecord(line, "it is cut short");
    } else if (row.has_value()) {
      if (row->is_root) EndTree();
      row->line = line.number;
      rows_.push_back(*std::move(row));
    }
    lines.Advance();
    return absl::OkStatus();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view line = lines.Text();
    return !gap.has_boundary && std::cmp_less_equal(gap.other_lines, kMaxStrayLines) &&
           (IsBars(line) || IsOfTable(line) || ParseRow(line).has_value());
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    EndTree();
    if (largest_.empty()) return Profile();
    ProfileBuilder builder = context_.NewBuilder();
    InclusiveTree tree;
    std::vector<std::pair<size_t, InclusiveTree::NodeId>> path;
    for (const Row& row : largest_) {
      while (path.size() > 1 && path.back().first >= row.column) path.pop_back();
      if (path.size() > kMaxDepth)
        return InputError(row.line, "the tree is deeper than massif's can be");
      // Every allocation has a caller, so what the root's rows do not account for is left out.
      InclusiveTree::Node node{.weight = row.bytes, .line = row.line, .incomplete = row.is_root};
      if (!row.is_root) {
        node.parent = path.back().second;
        node.frame = InternNamedOrAddress(builder, ParseValgrindFrame(row.text));
      }
      path.emplace_back(row.column, tree.Add(node));
    }
    RETURN_IF_ERROR(tree.AddSamples(InclusiveTree::Order::kCalleeFirst,
                                    {{builder.AddSampleType("inuse_space", "bytes")}}, builder,
                                    context_.diagnostics));
    return std::move(builder).Finish();
  }

 private:
  void EndTree() {
    if (!rows_.empty() && rows_[0].is_root &&
        (largest_.empty() || rows_[0].bytes > largest_[0].bytes))
      largest_.swap(rows_);
    rows_.clear();
  }

  const ReadContext& context_;
  DamageLog damage_;
  std::vector<Row> rows_;
  std::vector<Row> largest_;
};

bool MayStart(absl::string_view line) {
  return IsDigit(line[0]) && absl::StrContains(line, "B) (");
}

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  return ParseRow(lines.Text()).value_or(Row()).is_root ? Match::kCertain : Match::kNo;
}

}  // namespace
}  // namespace profconv::ms_print

namespace profconv {

Format MsPrintFormat() {
  return {.name = "ms-print",
          .description = "the text of valgrind's `ms_print`, at the heap's peak",
          .reader = TextReader{.detect = ms_print::Detect,
                               .open = OpenSectionWith<ms_print::PrintReader>,
                               .may_start = ms_print::MayStart,
                               .first_bytes = "0123456789"}};
}

}  // namespace profconv
