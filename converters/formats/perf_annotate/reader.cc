// Reads `perf annotate`. grammar.h shows the layout of --stdio, and bare_line.h that of --stdio2
// and the browser. The steps are:
//
//   heading.h, listing_parser.h   from lines to a Listing
//   functions.h                   from a listing to its functions
//   weights.h                     from all functions to a profile

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/formats/perf_annotate/functions.h"
#include "converters/formats/perf_annotate/heading.h"
#include "converters/formats/perf_annotate/listing_parser.h"
#include "converters/formats/perf_annotate/weights.h"
#include "converters/plugin/format.h"
#include "converters/text/words.h"

namespace profconv::perf_annotate {
namespace {

// perf explains at some length why it cannot annotate a function.
constexpr int64_t kMaxLinesBetweenListings = 40;
// From a title to its symbol, or from a symbol to its first row.
constexpr size_t kMaxPreambleLines = 48;

// The first row of --stdio from the line `at` on, if only remarks come before it.
std::optional<Row> FindRow(LineReader& lines, size_t at) {
  for (const size_t end = at + kMaxPreambleLines; at < end && IsRemark(lines.Text(at));) ++at;
  return ParseRow(lines.Text(at));
}

// What tells a function from all others of one recording, or the empty text.
std::string IdentityOf(const Heading& heading, LineReader& lines) {
  const Title& title = heading.title;
  std::string function = title.function;
  for (size_t at = heading.size; at < heading.size + kMaxPreambleLines; ++at) {
    Title unused;
    if (ParseTitle(lines.Text(at)).has_value() || ParseEventLine(lines.Text(at), unused)) break;
    const std::optional<Symbol> symbol = ParseSymbol(lines.Text(at));
    if (!symbol.has_value()) continue;
    function = absl::StrCat(symbol->name, "\n", symbol->address);
    break;
  }
  if (function.empty()) return "";
  return absl::StrCat(title.binary, "\n", absl::StrJoin(title.events, "\n"), "\n", function);
}

// What the rows of an excerpt say in place of a heading.
Heading HeadingOfExcerpt(LineReader& lines) {
  if (IsRemark(lines.Text()) || ParseRow(lines.Text()).has_value()) {
    const std::optional<Row> row = FindRow(lines, 0);
    return {.title = {.column = !row || row->in_percent ? Column::kPercent : Column::kSamples}};
  }
  const Column column = InferColumn(lines, 0, IndentOf(lines.Text()));
  return {.title = {.column = column}, .bare = true, .columns = {column, IndentOf(lines.Text())}};
}

class AnnotateReader final : public SectionReader {
 public:
  explicit AnnotateReader(const ReadContext& context)
      : context_(context), damage_(context.diagnostics) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    std::optional<Heading> heading = FindHeading(lines);
    if (!heading.has_value() && !parser_.has_value()) heading = HeadingOfExcerpt(lines);
    if (heading.has_value()) {
      ReportCutRow(gap);
      CloseListing();
      if (heading->bare) AddTitleFromGap(gap, lines.Peek()->number, heading->title);
      identities_.insert(IdentityOf(*heading, lines));
      column_ = heading->title.column;
      for (const size_t at : heading->strays) {
        context_.diagnostics.Report(Code::kSkippedLines, "skipped a line inside a heading",
                                    lines.Peek(at)->number, lines.Text(at));
      }
      lines.Advance(heading->size);
      parser_.emplace(*std::move(heading), damage_, context_.diagnostics);
    } else if (!parser_->listing().bare || gap.other_lines > 2 || !IsElision(gap.first) ||
               !IsElision(gap.last)) {
      damage_.SkipLines(gap);
    }
    parser_->Read(lines);
    last_line_ = lines.last_number();
    return absl::OkStatus();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    if (gap.has_boundary || gap.other_lines > kMaxLinesBetweenListings) return false;
    if (const std::optional<Heading> heading = FindHeading(lines)) {
      // A function that comes again is from another recording. One with no name cannot be told.
      const std::string identity = IdentityOf(*heading, lines);
      if (identity.empty()) return heading->title.column == column_ && !heading->bare;
      return heading->title.column == column_ && !identities_.contains(identity);
    }
    return std::cmp_less_equal(gap.other_lines, kMaxStrayLines) && parser_->ResumesAt(lines);
  }

  absl::StatusOr<Profile> Finish(const Gap& gap) override {
    ReportCutRow(gap);
    CloseListing();
    RETURN_IF_ERROR(damage_.Check(rows_));
    if (functions_.empty()) return Profile();
    return Weigh(functions_, context_);
  }

 private:
  // A line right under a listing that starts with a value was a row.
  void ReportCutRow(const Gap& gap) {
    if (!parser_.has_value() || gap.other_lines == 0 || gap.first_number != last_line_ + 1) return;
    absl::string_view word = FirstWord(gap.first);
    if (!TakeShape(word, "*") || word.find_first_not_of(".,0123456789") != word.npos) return;
    if (word.size() > 1 || gap.first.size() < kValueWidth)
      damage_.SkipRecord({gap.first, gap.first_number}, "the row is cut short or damaged");
  }

  void CloseListing() {
    if (!parser_.has_value()) return;
    rows_ += std::ssize(parser_->listing().rows) + std::ssize(parser_->listing().summary);
    for (Annotated& function : SplitIntoFunctions(std::move(*parser_).Finish())) {
      if (function.rows.empty()) continue;
      if (function.guessed) {
        context_.diagnostics.Report(
            Code::kGuessedStructure,
            "a function has no title, so its start is worked out from addresses and sums",
            function.rows.front().line, function.title.function);
      }
      functions_.push_back(std::move(function));
    }
    parser_.reset();
  }

  const ReadContext& context_;
  DamageLog damage_;
  std::optional<ListingParser> parser_;  // Of the current listing.
  std::vector<Annotated> functions_;
  absl::flat_hash_set<std::string> identities_;
  Column column_ = Column::kPercent;
  int64_t rows_ = 0;
  int64_t last_line_ = 0;
};

bool MayStart(absl::string_view line) {
  if (TakeShape(line, "*")) {
    (void)(TakeShape(line, ".99") || TakeShape(line, ",99"));
    return !line.empty() && (IsBlank(line[0]) || absl::StartsWith(line, kBar));
  }
  // Logs draw tables and trees with the same bar.
  if (absl::StartsWith(line, kBar))
    return !absl::EndsWith(line, kBar) && !absl::StrContains(line, "── ");
  if (line[0] == ':' || absl::StartsWith(line, "Per") || absl::StartsWith(line, "Samples") ||
      absl::StartsWith(line, "Sorted ")) {
    return true;
  }
  // The browser's title, or a row of -l that starts with its file.
  if (absl::EndsWith(line, " period]") || absl::EndsWith(line, " hits]")) return true;
  const size_t colon = line.substr(0, 32).find(':');
  if (colon == line.npos) return false;
  line.remove_prefix(colon);
  // A compiler's message and a time of day have a second colon.
  return TakeShape(line, ":*") && !absl::StartsWith(line, ":");
}

// An excerpt of --stdio2 or of the browser has only its instructions as proof.
Match DetectBareExcerpt(LineReader& lines) {
  const BareLine first = ParseBareLine(lines.Text(), {});
  const bool has_percentage = !first.row.values.empty() && first.row.in_percent;
  const bool is_row = has_percentage && first.instruction != Instruction::kNo;
  // Counts before a bar may as well be the line numbers of a pager.
  if (first.has_bar && !first.row.values.empty() && !has_percentage)
    return first.instruction == Instruction::kYes ? Match::kPossible : Match::kNo;
  // Without a bar, several figures before an instruction are more likely from llvm-mca.
  if (first.has_bar ? !has_percentage && !absl::StartsWith(TrimLeft(lines.Text()), kBar)
                    : !is_row || first.row.values.size() > 1) {
    return Match::kNo;
  }
  const Evidence evidence = FindEvidence(lines, 0);
  if (evidence.has_percentage && evidence.instructions > 1) return Match::kLikely;
  return is_row && (first.has_bar || evidence.instructions > 0) ? Match::kPossible : Match::kNo;
}

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  if (FindHeading(lines).has_value()) return Match::kCertain;
  const absl::string_view line = lines.Text();
  if (IsRemark(line)) return ParseSymbol(line) && FindRow(lines, 1) ? Match::kLikely : Match::kNo;
  const std::optional<Row> row = ParseRow(line);
  if (!row.has_value()) return DetectBareExcerpt(lines);
  return row->in_percent && FindRow(lines, 1) ? Match::kLikely : Match::kPossible;
}

}  // namespace
}  // namespace profconv::perf_annotate

namespace profconv {

Format PerfAnnotateFormat() {
  return {.name = "perf-annotate",
          .description = "the text of `perf annotate`: --stdio, --stdio2 or the TUI",
          .reader = TextReader{.detect = perf_annotate::Detect,
                               .open = OpenSectionWith<perf_annotate::AnnotateReader>,
                               .may_start = perf_annotate::MayStart}};
}

}  // namespace profconv
