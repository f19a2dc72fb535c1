#include "converters/formats/folded/reader.h"

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/records/damage.h"
#include "converters/formats/folded/block_parser.h"
#include "converters/formats/folded/grammar.h"
#include "converters/formats/folded/tally.h"
#include "converters/formats/folded/writer.h"
#include "converters/text/words.h"

namespace profconv::folded {
namespace {

constexpr size_t kSurveyLines = 64;

// What the lines from the current one on look like, for as long as they end in a number.
struct Survey {
  int rows = 0;
  int with_calls = 0;
  int with_two_weights = 0;  // Of the rows that are not prose.
  int prose = 0;
  bool reaches_end = true;     // No other text follows.
  bool first_is_root = false;  // Another stack starts with a frame like the first row's.
};

bool IsStack(absl::string_view stack) { return HasCalls(stack) || IsSymbolLike(stack); }

bool EndsInTooLargeWeight(absl::string_view line) {
  return IsDigits(LastWord(line)) && !ParseCount(LastWord(line));
}

// "thread 12" and "thread 13;run".
bool StartsAlike(absl::string_view name, absl::string_view stack) {
  const absl::string_view root = stack.substr(0, stack.find(';'));
  return root != stack &&
         (root == name || (FirstWord(root) == FirstWord(name) && IsDigit(root.back())));
}

Survey SurveyRows(LineReader& lines, absl::string_view first) {
  Survey survey;
  for (size_t ahead = 0; ahead < kSurveyLines && lines.Peek(ahead) != nullptr; ++ahead) {
    const absl::string_view line = lines.Text(ahead);
    if (line.empty()) continue;
    if (IsBoundary(line)) break;
    const std::optional<Row> row = ParseRow(line, 1);
    if (!row.has_value()) {
      survey.reaches_end = false;
      if (HasCalls(line)) continue;  // A damaged row.
      break;
    }
    const std::optional<Row> pair = ParseRow(line, 2);
    const bool has_pair = pair.has_value() && IsStack(pair->stack);
    ++survey.rows;
    survey.with_calls += HasCalls(row->stack) ? 1 : 0;
    survey.with_two_weights += has_pair ? 1 : 0;
    survey.prose += has_pair || IsStack(row->stack) ? 0 : 1;
    survey.first_is_root |= !first.empty() && StartsAlike(first, row->stack);
  }
  return survey;
}

class FoldedReader final : public SectionReader {
 public:
  explicit FoldedReader(const ReadContext& context)
      : context_(context), damage_(context.diagnostics) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    const Line& line = *lines.Peek();
    if (tally_.has_value()) {
      damage_.SkipLines(gap);
    } else {
      const Survey survey = SurveyRows(lines, {});
      const bool pairs =
          survey.with_two_weights > 0 && survey.with_two_weights == survey.rows - survey.prose;
      tally_.emplace(pairs ? 2 : 1, context_.NewBuilder());
      if (gap.last_number == line.number - 1) NoteNeighbour(gap.last, gap.last_number);
    }
    RETURN_IF_ERROR(ReadRow(line));
    lines.Advance();
    return absl::OkStatus();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view line = lines.Text();
    // A title such as "After:" begins another profile.
    if (gap.has_boundary || absl::EndsWith(gap.last, ":") || IsBoundary(line)) return false;
    const std::optional<Row> row = ParseRow(line, tally_->weights());
    if (!row.has_value()) return gap.other_lines == 0 && HasCalls(line) && TrimLeft(line)[0] != '#';
    if (context_.forced || HasCalls(row->stack)) return true;
    if (gap.other_lines > 0) return IsSymbolLike(row->stack) && IsBeforeRow(lines);
    return IsSymbolLike(row->stack) ||
           (gap.empty() && (row->stack.empty() || IsBeforeRow(lines) || IsKnownRoot(row->stack)));
  }

  absl::StatusOr<Profile> Finish(const Gap& gap) override {
    NoteNeighbour(gap.first, gap.first_number);
    RETURN_IF_ERROR(damage_.Check(tally_->rows()));
    return tally_->Finish(context_.diagnostics);
  }

  std::unique_ptr<BlockParser> NewBlockParser() override { return MakeBlockParser(*tally_); }

 private:
  absl::Status ReadRow(const Line& line) {
    const std::optional<Row> row = ParseRow(line.text, tally_->weights());
    if (!row.has_value()) {
      if (EndsInTooLargeWeight(line.text)) {
        return InputError(line.number, "the weight does not fit in 64 bits");
      }
      damage_.SkipRecord(line, tally_->weights() == 1 ? "it does not end in a weight"
                                                      : "it does not end in two weights");
      return absl::OkStatus();
    }
    if (line.unterminated && MayEndInsideName(row->stack)) {
      damage_.SkipRecord(line, "the input may end inside a name");
      return absl::OkStatus();
    }
    if (row->weights[0].rounded || row->weights[1].rounded) {
      context_.diagnostics.Report(Code::kRounded, "rounded a weight to nine decimals", line.number,
                                  LastWord(line.text));
    }
    StackId stack = 0;
    size_t depth = 0;
    for (const absl::string_view name : absl::StrSplit(row->stack, ';', absl::SkipEmpty())) {
      if (++depth > kMaxStackFrames) return TooDeepError(line.number);
      stack = tally_->builder().Push(stack, tally_->InternFrame(name));
    }
    if (tally_->Add(stack, row->weights)) return absl::OkStatus();
    return InputError(line.number, tally_->builder().status().message());
  }

  // "thread 12" is not a weight of 12 for a new frame, if other frames are called "thread 7".
  bool MayEndInsideName(absl::string_view stack) {
    const absl::string_view leaf = stack.substr(stack.rfind(';') + 1);
    bool begins_other = false;
    for (const absl::string_view name : tally_->builder().profile().data().strings()) {
      if (name == leaf) return false;
      absl::string_view rest = name;
      begins_other |= absl::ConsumePrefix(&rest, leaf) && TakeShape(rest, " 9");
    }
    return begins_other;
  }

  bool IsBeforeRow(LineReader& lines) const {
    const std::optional<Row> next = ParseRow(lines.Text(1), tally_->weights());
    return next.has_value() && IsStack(next->stack);
  }

  // A thread or a command with no frames under it has a name like its fellows'.
  bool IsKnownRoot(absl::string_view name) {
    constexpr StackId kStacksSearched = 4096;
    const Profile& profile = tally_->builder().profile();
    for (StackId stack = profile.stack_count() - 1;
         stack > 0 && stack + kStacksSearched > profile.stack_count(); --stack) {
      if (profile.parent(stack) == 0 &&
          StartsAlike(name, profile.FrameName(profile.leaf(stack)) + ";"))
        return true;
    }
    return profile.stack_count() > 1 && StartsAlike(name, profile.FrameName(profile.leaf(1)) + ";");
  }

  // Text beside the stacks that ends in a number was taken for prose, but other tools would count
  // it.
  void NoteNeighbour(absl::string_view text, int64_t number) {
    if (!ParseRow(text, 1).has_value() && !HasCalls(text)) return;
    context_.diagnostics.Report(Code::kSkippedLines,
                                "took a line beside the stacks for prose; --from folded reads "
                                "every line that ends in a number",
                                number, text);
  }

  const ReadContext& context_;
  DamageLog damage_;
  std::optional<Tally> tally_;
};

}  // namespace

Match Detect(LineReader& lines, const Gap& gap) {
  const std::optional<Row> first = ParseRow(lines.Text(), 1);
  if (IsBoundary(lines.Text())) return Match::kNo;
  if (!first.has_value())
    return EndsInTooLargeWeight(lines.Text()) && HasCalls(FirstWord(lines.Text())) ? Match::kLikely
                                                                                   : Match::kNo;
  const Survey survey = SurveyRows(lines, first->stack);
  const bool alone =
      survey.reaches_end && ((gap.at_start && gap.other_lines == 0) || gap.ends_at_boundary);
  if (HasCalls(first->stack)) {
    const bool unlike_prose = first->stack.find_first_of(" =") == first->stack.npos;
    return survey.with_calls > 1 || alone || unlike_prose ? Match::kLikely : Match::kPossible;
  }
  const std::optional<Row> pair = ParseRow(lines.Text(), 2);
  const bool named = IsSymbolLike(first->stack) || (pair.has_value() && IsSymbolLike(pair->stack) &&
                                                    survey.with_two_weights == survey.rows);
  if (survey.first_is_root || (survey.with_calls > 0 && (named || first->stack.empty())))
    return Match::kLikely;
  // Nothing but single frames: only a text that is nothing else is believed.
  // Cut in its first line, `perf script` is a command and a number too.
  const bool whole =
      survey.reaches_end && gap.at_start && gap.other_lines == 0 && !lines.Peek()->unterminated;
  return named && whole && survey.prose * 10 < survey.rows ? Match::kLikely : Match::kPossible;
}

std::unique_ptr<SectionReader> Open(const ReadContext& context) {
  return std::make_unique<FoldedReader>(context);
}

}  // namespace profconv::folded

namespace profconv {

Format FoldedFormat() {
  return {.name = "folded",
          .alias = "collapsed",
          .description = "one line for each stack: FlameGraph, py-spy, async-profiler, bcc, rbspy",
          .input_extensions = {".folded", ".collapsed"},
          .output_extensions = {".folded", ".collapsed"},
          .reader = TextReader{.detect = folded::Detect, .open = folded::Open, .streams = true},
          .writer = Writer{.keeps = {.callers = true,
                                     .types = Keeps::Types::kBothSides,
                                     .comm_as_root = true,
                                     .negative_weights = Keeps::Negatives::kAll,
                                     .fractions = true},
                           .shows_both_sides = true,
                           .write = folded::Write}};
}

}  // namespace profconv
