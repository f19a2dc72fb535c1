// Reads the table of functions that callgrind_annotate and cg_annotate print, which grammar.h
// shows. It has no call stacks.

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/values/event_types.h"
#include "converters/formats/callgrind_annotate/grammar.h"
#include "converters/model/builder.h"
#include "converters/plugin/format.h"
#include "converters/text/words.h"

namespace profconv::callgrind_annotate {
namespace {

// A total that is worked out from a percentage is kept below this, so that it fits in 64 bits.
constexpr double kLargestTotal = 1e18;

bool IsTableHeading(absl::string_view line) {
  return absl::EndsWith(line, " file:function") && ParseHeading(line).has_value();
}

// The totals row that stands under the names of the events at the current line.
bool HeadsTotals(LineReader& lines) {
  const std::optional<Row> totals = ParseRow(lines.Text(2));
  if (!totals.has_value() || totals->kind != Row::Kind::kTotals) return false;
  const std::optional<std::vector<std::string>> events = ParseHeading(lines.Text());
  return events.has_value() && events->size() == totals->costs.size();
}

// Whether the first cost of a row is the share of `total` that the row says.
bool FitsTotal(const Row& row, double total, double more_rounding = 0) {
  const double percent = 100 * static_cast<double>(row.costs[0]) / total;
  return std::abs(percent - row.percent.value_or(percent)) <= row.rounding + more_rounding + 1e-9;
}

// The total of which a row with a percentage is that share.
double TotalOf(const Row& row) {
  const double percent = std::max(row.percent.value_or(100), row.rounding);
  return std::min(100 * static_cast<double>(row.costs[0]) / percent, kLargestTotal);
}

class TableReader final : public SectionReader {
 public:
  explicit TableReader(const ReadContext& context)
      : context_(context), damage_(context.diagnostics), builder_(context.NewBuilder()) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    const Line& line = *lines.Peek();
    if (first_line_ > 0) damage_.SkipLines(gap);
    if (first_line_ == 0) first_line_ = line.number;
    if (const std::optional<Row> row = ParseRow(line.text)) {
      ReadRow(*row, line);
    } else if (std::optional<std::vector<std::string>> events = ParseHeading(line.text)) {
      events_ = *std::move(events);
    }
    lines.Advance();
    return absl::OkStatus();
  }

  // A rule ends the table. Annotated source code may follow, whose lines look like rows.
  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view line = lines.Text();
    if (IsDecoration(line)) has_ended_ |= !functions_.empty();
    if (has_ended_ || gap.has_boundary || std::cmp_greater(gap.other_lines, kMaxStrayLines))
      return false;
    if (IsDecoration(line) || IsTableHeading(line)) return functions_.empty();
    const std::optional<Row> row = ParseRow(line);
    if (!row.has_value()) return false;
    if (row->kind == Row::Kind::kTotals) return totals_.empty() && functions_.empty();
    // Prose starts with a number too.
    return gap.empty() || row->percent.has_value() || !row->file.empty();
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    RETURN_IF_ERROR(damage_.Check(std::ssize(functions_)));
    if (functions_.empty()) return Profile();
    const std::vector<int> types = AddEventTypes(columns_, builder_, [&](size_t event) {
      return builder_.AddSampleType(NameOf(event), "count");
    });
    for (const auto& [stack, costs] : functions_) {
      for (size_t event = 0; event < columns_; ++event)
        builder_.Add(builder_.Sample(stack), types[event], costs[event]);
    }
    RETURN_IF_ERROR(builder_.status());
    AddTheRest(types);
    return std::move(builder_).Finish();
  }

 private:
  void ReadRow(const Row& row, const Line& line) {
    if (columns_ == 0) columns_ = row.costs.size();
    if (row.costs.size() != columns_)
      return damage_.SkipRecord(line, "its costs do not fit the columns");
    if (row.kind == Row::Kind::kTotals) totals_ = row.costs;
    if (row.kind == Row::Kind::kFile) file_ = builder_.InternString(row.file);
    if (row.kind != Row::Kind::kFunction) return;
    if (!totals_.empty() && totals_[0] > 0 && !FitsTotal(row, static_cast<double>(totals_[0]))) {
      context_.diagnostics.Report(Code::kSumMismatch,
                                  "a row's percentage is not its share of the total", line.number,
                                  row.function);
    }
    if (row.percent.has_value()) {
      percent_ += *row.percent;
      rounding_ += row.rounding;
    }
    const auto known = [](absl::string_view name) { return name == "???" ? "" : name; };
    Frame frame{.name = known(row.function),
                .binary = known(row.object),
                .file = known(row.file.empty() ? builder_.profile().string(file_) : row.file),
                .marks = ir::FILE_OF_LINE};
    if (frame.name.empty()) {
      frame.name = kUnknown;
      frame.marks |= ir::UNRESOLVED;
    }
    functions_.emplace_back(builder_.Push(0, builder_.InternFrame(frame)), row.costs);
  }

  std::string NameOf(size_t event) const {
    if (events_.size() == columns_) return events_[event];
    return columns_ == 1 ? "cost" : absl::StrCat("event ", event + 1);
  }

  // The table stops at a threshold, and a paste usually stops earlier.
  void AddTheRest(const std::vector<int>& types) {
    const int64_t sum = builder_.profile().Total(types[0]);
    if (totals_.empty() ? percent_ > 100 + rounding_ : sum > totals_[0]) {
      for (const int type : types)
        builder_.sample_type(type).set_accuracy(ir::SampleType::INCLUSIVE);
      return context_.diagnostics.Report(
          Code::kOverlap,
          "the rows add up to more than the total, as with --inclusive=yes: they overlap",
          first_line_);
    }
    if (totals_.empty()) return EstimateTheRest(types[0], sum);
    for (size_t event = 0; event < columns_; ++event) {
      context_.claims.push_back({.type = NameOf(event),
                                 .value = static_cast<double>(totals_[event]),
                                 .source = "PROGRAM TOTALS",
                                 .line = first_line_});
      AddHidden(types[event], totals_[event] - builder_.profile().Total(types[event]));
    }
  }

  void EstimateTheRest(int type, int64_t sum) {
    if (percent_ <= 0 || percent_ + rounding_ >= 100) return;
    context_.diagnostics.Report(Code::kEstimated,
                                "PROGRAM TOTALS is missing, so the total of the first event is "
                                "worked out from percentages",
                                first_line_);
    const double rest = static_cast<double>(sum) * (100 - percent_) / percent_;
    AddHidden(type, std::llround(std::min(rest, kLargestTotal)));
  }

  void AddHidden(int type, int64_t cost) {
    if (cost <= 0) return;
    context_.diagnostics.Report(Code::kHiddenWeight,
                                "functions that the table leaves out are [not shown]", first_line_);
    const StackId stack = builder_.Push(0, builder_.InternFrame({.name = kNotShown}));
    builder_.Add(builder_.Sample(stack), type, cost);
  }

  const ReadContext& context_;
  DamageLog damage_;
  ProfileBuilder builder_;
  std::vector<std::string> events_;
  size_t columns_ = 0;
  std::vector<int64_t> totals_;
  std::vector<std::pair<StackId, std::vector<int64_t>>> functions_;
  StringId file_ = 0;    // Of the rows that follow, in cg_annotate's newer layout.
  double percent_ = 0;   // The sum of the first column's percentages,
  double rounding_ = 0;  // and of their rounding.
  int64_t first_line_ = 0;
  bool has_ended_ = false;
};

bool MayStart(absl::string_view line) {
  if (TakeShape(line, "*")) return !line.empty() && (line[0] == ',' || IsBlank(line[0]));
  return absl::StartsWith(line, "Ir") || absl::EndsWith(line, "file:function");
}

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  if (IsTableHeading(lines.Text()) || HeadsTotals(lines)) return Match::kCertain;
  if (!absl::StrContains(lines.Text(), "%)") && !absl::StrContains(lines.Text(), "PROGRAM TOTALS"))
    return Match::kNo;
  const std::optional<Row> first = ParseRow(lines.Text());
  if (!first.has_value()) return Match::kNo;
  if (first->kind == Row::Kind::kTotals) return Match::kCertain;
  if (first->kind != Row::Kind::kFunction || !first->percent || first->costs[0] == 0)
    return Match::kNo;
  // Any list may have counts and percentages. The proof is two rows with files and one total.
  const std::optional<Row> second = ParseRow(lines.Text(1));
  const bool has_proof = second.has_value() && second->percent.has_value() &&
                         !first->file.empty() && !second->file.empty() &&
                         FitsTotal(*second, TotalOf(*first), first->rounding);
  return has_proof ? Match::kLikely : Match::kPossible;
}

}  // namespace
}  // namespace profconv::callgrind_annotate

namespace profconv {

Format CallgrindAnnotateFormat() {
  return {.name = "callgrind-annotate",
          .description = "the table of valgrind's `callgrind_annotate` or `cg_annotate`",
          .reader = TextReader{.detect = callgrind_annotate::Detect,
                               .open = OpenSectionWith<callgrind_annotate::TableReader>,
                               .may_start = callgrind_annotate::MayStart,
                               .first_bytes = "I0123456789",
                               .last_bytes = "n"}};
}

}  // namespace profconv
