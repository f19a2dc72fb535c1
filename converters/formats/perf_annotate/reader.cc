#include "converters/formats/perf_annotate/reader.h"

#include <set>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converters/base/status.h"
#include "converters/common/records/damage.h"
#include "converters/formats/perf_annotate/functions.h"
#include "converters/formats/perf_annotate/heading.h"
#include "converters/formats/perf_annotate/weights.h"
#include "converters/text/words.h"

namespace profconv::perf_annotate {
namespace {

// An elision, or what mail has wrapped off a row.
constexpr int64_t kMaxLinesBetweenRows = 3;
// perf explains at some length why it cannot annotate a function.
constexpr int64_t kMaxLinesBetweenListings = 40;
// From a title to its symbol, or from a symbol to its first row.
constexpr size_t kMaxPreambleLines = 48;
// Cold code between two rows of --stdio2, where a paste has lost the indent that marks it.
constexpr size_t kMaxColdLines = 4096;
constexpr size_t kBareIndent = 7;
constexpr size_t kNarrowestMail = 64;

bool IsRule(absl::string_view line) { return absl::StartsWith(TrimLeft(line), "-----"); }

bool IsListed(absl::string_view line) { return IsRemark(line) || ParseRow(line).has_value(); }

// Whether the next line is the end of the current one, which mail has wrapped.
bool IsWrappedOff(LineReader& lines) {
  const absl::string_view next = TrimLeft(lines.Text(1));
  return lines.Text().size() + 1 + FirstWord(next).size() > kNarrowestMail && !next.empty() &&
         !IsDigit(next[0]) && next[0] != '.' && !IsListed(next) && !IsBoundary(next) &&
         !ParseTitle(next).has_value() && IsListed(lines.Text(2));
}

// The first row of --stdio from the current line on, if only remarks come before it.
std::optional<Row> FindRow(LineReader& lines, size_t at) {
  for (const size_t end = at + kMaxPreambleLines; at < end && IsRemark(lines.Text(at));) ++at;
  return ParseRow(lines.Text(at));
}

// What tells a function from all others of one recording, or empty.
std::string IdentityOf(const Heading& heading, LineReader& lines) {
  for (size_t at = heading.size; at < heading.size + kMaxPreambleLines; ++at) {
    if (ParseTitle(lines.Text(at)).has_value()) break;
    const std::optional<Symbol> symbol = ParseSymbol(lines.Text(at));
    if (!symbol.has_value()) continue;
    return absl::StrCat(heading.title.binary, "\n", absl::StrJoin(heading.title.events, "\n"), "\n",
                        symbol->name, "\n", symbol->address);
  }
  return "";
}

class AnnotateReader final : public SectionReader {
 public:
  explicit AnnotateReader(const ReadContext& context)
      : context_(context), damage_(context.diagnostics) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    if (std::optional<Heading> heading = FindHeading(lines)) {
      CloseListing();
      identities_.insert(IdentityOf(*heading, lines));
      listing_ = {std::move(heading->title), heading->bare};
      column_ = listing_.title.column;
      lines.Advance(heading->size);
    } else if (!started_) {
      listing_.bare = HasBar(lines.Text());
    } else if (!listing_.bare) {
      damage_.SkipLines(gap);
    }
    started_ = true;
    if (listing_.bare) {
      ReadBareLines(lines);
    } else {
      while (const size_t size = ReadLine(lines)) lines.Advance(size);
    }
    return absl::OkStatus();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    if (gap.has_boundary || gap.other_lines > kMaxLinesBetweenListings) return false;
    if (const std::optional<Heading> heading = FindHeading(lines)) {
      // A function that comes again is from another recording.
      const std::string identity = IdentityOf(*heading, lines);
      return heading->title.column == column_ &&
             (identity.empty() || !identities_.contains(identity));
    }
    if (gap.other_lines > kMaxLinesBetweenRows) return false;
    if (listing_.bare) return HasBar(lines.Text());
    return IsListed(lines.Text());
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    CloseListing();
    RETURN_IF_ERROR(damage_.Check(rows_));
    if (functions_.empty()) return Profile();
    return Weigh(functions_, context_);
  }

 private:
  // Reads a line of --stdio. Returns how many lines that took, or 0 if it is none.
  size_t ReadLine(LineReader& lines) {
    const absl::string_view text = lines.Text();
    if (!IsListed(text)) return listing_.rows.empty() && IsRule(text) ? 1 : 0;
    const bool wrapped = IsWrappedOff(lines);
    const std::string whole =
        absl::StrCat(text, wrapped ? " " : "", wrapped ? TrimLeft(lines.Text(1)) : "");
    if (std::optional<Row> row = ParseRow(whole)) {
      AddRow(*std::move(row), *lines.Peek());
    } else {
      ReadRemark(whole);
    }
    return wrapped ? 2 : 1;
  }

  // Source code can be any text, so only its indent or a further row shows that a line belongs.
  void ReadBareLines(LineReader& lines) {
    for (size_t at = 0; at < kMaxColdLines && lines.Peek(at) != nullptr;) {
      const absl::string_view text = lines.Text(at);
      Title unused;
      if (IsBoundary(text) || ParseEventLine(text, unused) || ParseTitle(text).has_value()) return;
      if (!listing_.rows.empty() && ParseColumnLine(text, unused)) return;
      std::optional<Row> row = ParseBareRow(text, listing_.title.column);
      const bool full = listing_.title.column == Column::kPercent && row.has_value() &&
                        percent_ + row->values[0] > 100 + SlackOf(listing_.rows.size() + 1);
      if (full && at > 0) return;
      if (!row.has_value() && !HasBar(text) && IndentOf(text) < kBareIndent && !ParseSymbol(text)) {
        ++at;
        continue;
      }
      for (; at > 0; --at, lines.Advance()) ReadRemark(lines.Text());
      if (row.has_value()) {
        percent_ += row->values[0];
        AddRow(*std::move(row), *lines.Peek());
      } else {
        ReadRemark(text);
      }
      lines.Advance();
    }
  }

  void ReadRemark(absl::string_view line) {
    if (const std::optional<Symbol> symbol = ParseSymbol(line)) {
      listing_.symbols[listing_.rows.size()] = {symbol->address, std::string(symbol->name)};
      source_ = {};
    } else if (std::optional<Source> source = ParseSource(line)) {
      source_ = *std::move(source);
    }
  }

  void AddRow(Row row, const Line& line) {
    if (!column_.has_value()) column_ = row.in_percent ? Column::kPercent : Column::kSamples;
    listing_.title.column = *column_;
    const bool alike = listing_.rows.empty() || listing_.rows[0].values.size() == row.values.size();
    if (!alike || row.in_percent != (column_ == Column::kPercent)) {
      damage_.SkipRecord(line, "its values do not fit the columns");
      return;
    }
    if (row.source.file.empty()) row.source = source_;
    row.line = line.number;
    listing_.rows.push_back(std::move(row));
    ++rows_;
  }

  void CloseListing() {
    for (Annotated& function : SplitIntoFunctions(std::exchange(listing_, {}))) {
      if (function.rows.empty()) continue;
      if (function.guessed) {
        context_.diagnostics.Report(Code::kGuessedStructure,
                                    "a function has no title, so it is told by addresses and sums",
                                    function.rows.front().line, function.title.function);
      }
      functions_.push_back(std::move(function));
    }
    source_ = {};
    percent_ = 0;
  }

  const ReadContext& context_;
  DamageLog damage_;
  std::vector<Annotated> functions_;
  std::set<std::string> identities_;
  std::optional<Column> column_;
  int64_t rows_ = 0;
  bool started_ = false;
  // Of the current listing.
  Listing listing_;
  Source source_;
  double percent_ = 0;
};

}  // namespace

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  if (FindHeading(lines).has_value()) return Match::kCertain;
  const absl::string_view line = lines.Text();
  if (HasBar(line)) {
    // Tables are drawn with the same bar, but close their rows with another.
    if (absl::EndsWith(line, "│") || !ParseBareRow(line, Column::kPercent)) return Match::kNo;
    return Match::kPossible;
  }
  if (!absl::StrContains(line, ':')) return Match::kNo;
  if (IsRemark(line)) return ParseSymbol(line) && FindRow(lines, 1) ? Match::kLikely : Match::kNo;
  const std::optional<Row> row = ParseRow(line);
  if (!row.has_value()) return Match::kNo;
  return row->in_percent && FindRow(lines, 1) ? Match::kLikely : Match::kPossible;
}

std::unique_ptr<SectionReader> Open(const ReadContext& context) {
  return std::make_unique<AnnotateReader>(context);
}

}  // namespace profconv::perf_annotate

namespace profconv {

Format PerfAnnotateFormat() {
  return {.name = "perf-annotate",
          .description = "the text of `perf annotate`: --stdio, --stdio2 or the TUI",
          .reader = TextReader{.detect = perf_annotate::Detect, .open = perf_annotate::Open}};
}

}  // namespace profconv
