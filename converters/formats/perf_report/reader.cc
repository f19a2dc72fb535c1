// Reads the text of `perf report` and `perf top`: a table for each event, with a tree under a row.
//
// clang-format off
//   report = table+            table = header? (row tree?)+ | tree
//
//   # Children      Self  Command  Shared Object  Symbol
//       41.98%    13.58%  t        t              [.] mid
//               |--28.40%--mid
//               |          leaf
//                --13.58%--main
//                          mid
//
// Each stage is a folder, and includes only the stages above it:
//
//   syntax/   what one line says: a header line, a row or a line of a tree
//   table/    lines to a PrintedTable
//   infer/    a PrintedTable to a WeightedTable, by inferring the options that perf ran with
//   stacks/   a WeightedTable to samples
// clang-format on

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/common/writing/percent_limit.h"
#include "converters/formats/perf_report/events.h"
#include "converters/formats/perf_report/options.h"
#include "converters/formats/perf_report/syntax/columns.h"
#include "converters/formats/perf_report/table/table_parser.h"
#include "converters/formats/perf_report/writer/writer.h"
#include "converters/text/words.h"

namespace profconv::perf_report {
namespace {

// How far below the first line of a header the table must show.
constexpr size_t kHeaderLines = 16;
// How many of those lines may be a remark, or the wrapped end of a line.
constexpr int kOtherHeaderLines = 2;

// perf annotate starts with the same "Samples:" line, so titles or a row must follow.
bool OpensTable(LineReader& lines) {
  if (!IsOpening(lines.Text()) && !absl::StartsWith(TrimLeft(lines.Text()), kEventCount))
    return false;
  if (absl::StrContains(lines.Text(), "PerfTop:")) return true;
  Header header;
  int other_lines = 0;
  for (size_t ahead = 0; ahead < kHeaderLines; ++ahead) {
    const absl::string_view line = lines.Text(ahead);
    if (IsTitles(line) || InferColumns(line, header) || InferCutColumns(line, header)) return true;
    // A row that was wrapped before its symbol.
    if (StartsLikeRow(line) && IsBareRow(absl::StrCat(line, " ", lines.Text(ahead + 1))))
      return true;
    if (line.empty() || ParseHeaderLine(line, header)) continue;
    if (++other_lines > kOtherHeaderLines || absl::StrContains(line, "Percent") || IsBoundary(line))
      break;
  }
  return absl::StartsWith(TrimLeft(lines.Text()), "#");
}

// A spreadsheet of anything may have columns called Samples, Period, CPU or Overhead.
bool AreTitlesOfPerf(absl::string_view line) {
  Header header;
  ParseHeaderLine(line, header);
  if (absl::StartsWith(TrimLeft(line), "#") || !header.unsupported.empty()) return true;
  const auto is_of_perf = [&](const Column& column) {
    if (!header.Has(Role::kSelf)) return column.title == "Symbol";
    if (header.separator != 0) return column.title == "Symbol" || column.title == "Shared Object";
    return (!IsNumber(column.role) && column.role != Role::kOtherKey) ||
           absl::StartsWith(column.title, "Source") || column.title == "Trace output" ||
           column.title == "pcnt";
  };
  return std::any_of(header.columns.begin(), header.columns.end(), is_of_perf);
}

class ReportReader final : public SectionReader {
 public:
  explicit ReportReader(const ReadContext& context) : context_(context), events_(context) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    if (!parser_.has_value()) {
      for (const std::string& line : gap.comments) events_.builder().AddHeaderLine(line);
    } else if (IsOpening(lines.Text())) {
      RETURN_IF_ERROR(FinishTable());
      parser_.reset();
    }
    if (!parser_.has_value()) parser_.emplace(gap, lines.Peek()->number, context_);
    absl::Status status = parser_->Read(lines, gap);
    refresh_ = parser_->header().refresh;
    last_line_ = lines.last_number();
    return status;
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    if (gap.has_boundary || !parser_.has_value()) return false;
    if (!IsOpening(lines.Text())) return parser_->ResumesAt(lines, gap);
    // The table of another event belongs to this report. One of the same event is another report.
    Header next;
    ParseHeaderLine(lines.Text(), next);
    const std::vector<std::string>& current = parser_->header().events;
    return gap.other_lines == 0 && !next.refresh && !next.events.empty() && !current.empty() &&
           next.events[0] != current[0] && !events_.Has(next.events[0]) && OpensTable(lines);
  }

  absl::StatusOr<Profile> Finish(const Gap& gap) override {
    // A sentence may start with a percentage too, but has no padding.
    if (gap.first_number == last_line_ + 1 && StartsLikeRow(gap.first) &&
        absl::StrContains(gap.first, "  ")) {
      context_.diagnostics.Report(Code::kDamagedRecord,
                                  "skipped a last row that does not fit the table's columns",
                                  gap.first_number, gap.first);
    }
    RETURN_IF_ERROR(FinishTable());
    ASSIGN_OR_RETURN(Profile profile, events_.Finish());
    if (profile.type_count() > 0 || gap.other_lines == 0) return profile;
    return NoSamplesError(gap.first_number,
                          absl::StrCat("no rows found in the perf report; cannot parse this line: ",
                                       Quoted(gap.first)));
  }

  bool IsRefresh() const override { return refresh_; }

 private:
  absl::Status FinishTable() {
    ASSIGN_OR_RETURN(PrintedTable table, parser_->Finish());
    return events_.Add(std::move(table));
  }

  const ReadContext& context_;
  Events events_;
  std::optional<TableParser> parser_;
  bool refresh_ = false;
  int64_t last_line_ = 0;
};

bool MayStart(absl::string_view line) {
  // "100.00%" is the longest first word of a row.
  constexpr size_t kLongestPercent = 8;
  if (IsDigit(line[0])) return absl::StrContains(line.substr(0, kLongestPercent), '%');
  if (line[0] == '#') line = TrimLeft(line.substr(1));
  if (line.empty()) return false;
  return line[0] == '-' || line[0] == '+' || line[0] == '|' || MayBeTitles(line) ||
         absl::StartsWith(line, "Event");
}

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  const absl::string_view line = lines.Text();
  if (OpensTable(lines)) return Match::kCertain;
  if (IsTitles(line)) return AreTitlesOfPerf(line) ? Match::kCertain : Match::kPossible;
  // perf prints decimals. Prose such as "50% in [k] functions" does not.
  const auto has_decimals = [&] {
    return line.substr(0, line.find('%')).find_first_of(".,") != line.npos;
  };
  if (IsBareRow(line))
    return has_decimals() || IsBareRow(lines.Text(1)) ? Match::kCertain : Match::kPossible;
  Header unused;
  if (StartsCutRow(lines) || StartsBareTree(lines) || InferHierarchy(lines, unused))
    return Match::kLikely;
  const bool is_wrapped_row = StartsLikeRow(line) && has_decimals() &&
                              FindLevel(lines.Text(1)) != line.npos &&
                              IsBareRow(TableLines().Current(lines, unused).text);
  return is_wrapped_row ? Match::kLikely : Match::kNo;
}

}  // namespace
}  // namespace profconv::perf_report

namespace profconv {

Format PerfReportFormat() {
  std::vector<FormatOption> options = perf_report::GraphOptions::Declare();
  options.push_back(PercentLimitOption());
  return {.name = "perf-report",
          .description = "the text of `perf report` or `perf top`, from --stdio or from the screen",
          .options = options,
          .reader = TextReader{.detect = perf_report::Detect,
                               .open = OpenSectionWith<perf_report::ReportReader>,
                               .may_start = perf_report::MayStart},
          .writer = Writer{.needs = {.binaries = true},
                           .keeps = {.callers = true,
                                     .types = Keeps::Types::kAll,
                                     .labels = {"comm"},
                                     .binaries = true,
                                     .fractions = true,
                                     .counts_by_function = true},
                           .write = perf_report::Write,
                           .prunes_itself = true}};
}

}  // namespace profconv
