// Reads folded stacks, whose lines grammar.h describes.

#include <iterator>
#include <memory>
#include <optional>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/formats/folded/block_parser.h"
#include "converters/formats/folded/grammar.h"
#include "converters/formats/folded/survey.h"
#include "converters/formats/folded/tally.h"
#include "converters/formats/folded/writer.h"
#include "converters/plugin/format.h"
#include "converters/text/words.h"

namespace profconv::folded {
namespace {

class FoldedReader final : public SectionReader {
 public:
  explicit FoldedReader(const ReadContext& context)
      : context_(context), damage_(context.diagnostics) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    const Line& line = *lines.Peek();
    if (tally_.has_value()) {
      damage_.SkipLines(gap);
    } else {
      first_line_ = line.number;
      tally_.emplace(CountWeights(lines), context_);
      if (gap.last_number == line.number - 1) NoteNeighbour(gap.last, gap.last_number);
    }
    NoteComments(gap);
    RETURN_IF_ERROR(ReadRow(line));
    lines.Advance();
    return absl::OkStatus();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view line = lines.Text();
    // A title such as "After:" begins another profile.
    if (gap.has_boundary || absl::EndsWith(gap.last, ":")) return false;
    const std::optional<Row> row = ParseRow(line, tally_->weights());
    if (!row.has_value())
      return gap.other_lines == 0 && HasCalls(line) && TrimLeft(line)[0] != '#' &&
             !IsBoundary(line);
    if (context_.forced || HasCalls(row->stack)) return true;
    if (gap.other_lines > 0)
      return IsSymbolLike(row->stack) &&
             IsBeforeStack(lines, /*with_calls=*/IsPlainWord(row->stack));
    if (IsSymbolLike(row->stack)) return !IsEpilogue(lines, *row);
    return gap.empty() && (row->stack.empty() || IsBeforeStack(lines, false) ||
                           IsKnownRoot(row->stack) || LeadsToStackInOrder(lines));
  }

  absl::StatusOr<Profile> Finish(const Gap& gap) override {
    NoteNeighbour(gap.first, gap.first_number);
    NoteComments(gap);
    RETURN_IF_ERROR(damage_.Check(tally_->rows()));
    ReportDoubts();
    return tally_->Finish();
  }

  std::unique_ptr<BlockParser> NewBlockParser() override { return MakeBlockParser(*tally_); }

 private:
  const Profile& so_far() { return tally_->builder().profile(); }

  absl::Status ReadRow(const Line& line) {
    const std::optional<Row> row = ParseRow(line.text, tally_->weights());
    if (!row.has_value()) {
      if (EndsInTooLargeWeight(line.text))
        return InputError(line.number, "the weight does not fit in 64 bits");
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
    const auto names = absl::StrSplit(row->stack, ';', absl::SkipEmpty());
    // Counted first, since a list of them would take many times the size of the line.
    if (row->stack.size() > kMaxStackFrames &&
        static_cast<size_t>(std::distance(names.begin(), names.end())) > kMaxStackFrames)
      return TooDeepError(line.number);
    const StackId stack = tally_->StackOf(std::vector<absl::string_view>(names));
    if (tally_->Add(stack, row->weights, row->padded)) return absl::OkStatus();
    return InputError(line.number, tally_->builder().status().message());
  }

  // "thread 12" is not a weight of 12 for a new frame, if other frames are called "thread 7".
  bool MayEndInsideName(absl::string_view stack) {
    const absl::string_view leaf = stack.substr(stack.rfind(';') + 1);
    bool begins_other = false;
    for (const absl::string_view name : so_far().data().strings()) {
      if (name == leaf) return false;
      absl::string_view rest = name;
      begins_other |= absl::ConsumePrefix(&rest, leaf) && TakeShape(rest, " 9");
    }
    return begins_other;
  }

  bool IsBeforeStack(LineReader& lines, bool with_calls) {
    const std::optional<Row> next = ParseRow(lines.Text(1), tally_->weights());
    if (!next.has_value()) return false;
    return with_calls && tally_->has_calls() ? Survey::Of(lines).with_calls > 0
                                             : IsStack(next->stack);
  }

  bool IsEpilogue(LineReader& lines, const Row& row) {
    if (!IsPlainWord(row.stack) || tally_->weights() != 1 || !tally_->has_calls()) return false;
    StackId root = tally_->last_stack();
    while (so_far().parent(root) != 0) root = so_far().parent(root);
    return StartsEpilogue(lines, so_far().FrameName(so_far().leaf(root)), tally_->whole_sum()) &&
           !IsKnownRoot(row.stack);
  }

  // A thread or a command with no frames under it has a name like the other roots.
  bool IsKnownRoot(absl::string_view name) {
    constexpr StackId kStacksSearched = 4096;
    const Profile& profile = so_far();
    const auto is_alike = [&](StackId stack) {
      return profile.parent(stack) == 0 &&
             StartsAlike(name, profile.FrameName(profile.leaf(stack)) + ";");
    };
    for (StackId stack = profile.stack_count() - 1;
         stack > 0 && stack + kStacksSearched > profile.stack_count(); --stack) {
      if (is_alike(stack)) return true;
    }
    return profile.stack_count() > 1 && is_alike(1);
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

  // The format has no comments of its own.
  void NoteComments(const Gap& gap) {
    if (gap.comments.empty()) return;
    context_.diagnostics.Report(Code::kOtherText, "passed over a comment", 0, gap.comments.front(),
                                std::ssize(gap.comments));
  }

  void ReportDoubts() {
    if (!tally_->has_calls() && !context_.named) {
      context_.diagnostics.Report(Code::kGuessedFormat,
                                  "read as folded stacks, though no line has more than one frame; "
                                  "--from folded says that they are",
                                  first_line_);
    } else if (tally_->weights() == 2 && tally_->rows() == 1) {
      context_.diagnostics.Report(
          Code::kGuessedFormat,
          "took the two numbers of the only row for a comparison; if the first "
          "ends the name, put two blanks before the weight",
          first_line_);
    }
  }

  const ReadContext& context_;
  DamageLog damage_;
  std::optional<Tally> tally_;
  int64_t first_line_ = 0;
};

bool IsRecord(absl::string_view line) { return ParseRow(line, 1).has_value(); }

}  // namespace
}  // namespace profconv::folded

namespace profconv {

Format FoldedFormat() {
  return {.name = "folded",
          .alias = "collapsed",
          .description = "one line for each stack: FlameGraph, py-spy, async-profiler, bcc, rbspy",
          .input_extensions = {".folded", ".collapsed"},
          .output_extensions = {".folded", ".collapsed"},
          .reader = TextReader{.detect = folded::Detect,
                               .open = OpenSectionWith<folded::FoldedReader>,
                               .may_start = folded::MayBeRow,
                               .is_record = folded::IsRecord,
                               .streams = true,
                               .last_bytes = ".0123456789"},
          .writer = Writer{.keeps = {.callers = true,
                                     .types = Keeps::Types::kBothSides,
                                     .comm_as_root = true,
                                     .negative_weights = Keeps::Negatives::kAll,
                                     .fractions = true,
                                     .caveats = false},

                           .write = folded::Write}};
}

}  // namespace profconv
