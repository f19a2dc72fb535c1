// Reads the callgrind format, which holds each function's self cost and the cost of each call.
//
// clang-format off
//   events: Ir Dr          names the costs; other "key: value" lines come before and after
//   ob=(1) /bin/demo       "(n) name" defines a number, and "(n)" uses it
//   fl=(1) demo.c
//   fn=(1) main
//   16 20 4                a position, then the function's self costs; missing ones are 0
//   cfn=(2) work           cob= and cfi= may come before it
//   calls=1 50
//   +1 400 90              after calls=, the costs of the call with all its callees
//
//   totals: 420 94
// clang-format on
//
// `positions:` says how many numbers a position has. Each may be "*", "+n" or "-n".

#include <utility>

#include "absl/strings/match.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/formats/callgrind/conversion.h"
#include "converters/formats/callgrind/parser.h"
#include "converters/formats/callgrind/writer.h"
#include "converters/plugin/format.h"
#include "converters/text/words.h"

namespace profconv::callgrind {
namespace {

constexpr absl::string_view kMagic = "# callgrind format";
// A header may have a line for each of 64 events.
constexpr size_t kMaxHeadLines = 128;

class CallgrindReader final : public SectionReader {
 public:
  explicit CallgrindReader(const ReadContext& context)
      : context_(context), damage_(context.diagnostics) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    if (std::exchange(started_, true)) damage_.SkipLines(gap);
    if (StartsNextPart(lines)) {
      if (TrimLeft(lines.Text()) == kMagic) lines.Advance();
      lines.Advance();
      ended_ = false;
    }
    if (TrimLeft(lines.Text()) == kMagic) lines.Advance();
    for (const Line* line = lines.Peek(); line != nullptr; lines.Advance(), line = lines.Peek()) {
      const absl::string_view text = TrimLeft(line->text);
      if (text.empty()) continue;
      const Kind kind = KindOf(text);
      if (!Belongs(text, kind)) break;
      ended_ = absl::StartsWith(text, "totals:");
      last_line_ = line->number;
      if (IsCut(*line, kind)) {
        damage_.SkipRecord(*line, "the input ends inside it");
        continue;
      }
      // After an error the section goes on, so that its rest is not taken for other profiles.
      if (!status_.ok()) continue;
      if (const absl::Status status = parser_.Parse(text, kind, line->number); !status.ok())
        status_ = InputError(line->number, status.message());
    }
    return status_;
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view text = TrimLeft(lines.Text());
    const Kind kind = KindOf(text);
    if (!gap.has_boundary && StartsNextPart(lines)) return true;
    // Costs after foreign text may belong to a call or a function that was lost with it.
    return !gap.has_boundary && Belongs(text, kind) &&
           (kind != Kind::kCost || gap.other_lines == 0);
  }

  absl::StatusOr<Profile> Finish(const Gap& gap) override {
    if (!ended_ && !gap.has_boundary) damage_.SkipLines(gap);
    if (!parser_.has_costs()) return Profile();
    if (parser_.lacks_last_line() && !parser_.has_totals()) {
      context_.diagnostics.Report(Code::kDamagedRecord,
                                  "the file ends before its summary, so costs may be missing",
                                  last_line_);
    }
    ASSIGN_OR_RETURN(File file, std::move(parser_).Finish());
    return ToProfile(std::move(file), context_);
  }

 private:
  // With --combine-dumps, each thread's part repeats the header, with the same process.
  bool StartsNextPart(LineReader& lines) const {
    const size_t version = TrimLeft(lines.Text()) == kMagic ? 1 : 0;
    return ended_ && absl::StartsWith(TrimLeft(lines.Text(version)), "version:") &&
           TrimLeft(lines.Text(version + 2)) == "pid: " + parser_.pid();
  }

  // A line that lacks its line end is cut short if more must follow it.
  bool IsCut(const Line& line, Kind kind) const {
    return line.unterminated &&
           (kind == Kind::kSpecification || (kind == Kind::kCost && parser_.lacks_last_line()));
  }

  // After its totals, a file has further parts or nothing.
  bool Belongs(absl::string_view text, Kind kind) const {
    if (parser_.has_costs() && absl::StartsWith(text, "version:")) return false;
    return ended_ ? kind == Kind::kHeader : kind != Kind::kNone;
  }

  const ReadContext& context_;
  DamageLog damage_;
  Parser parser_;
  absl::Status status_;
  int64_t last_line_ = 0;
  bool started_ = false;
  bool ended_ = false;
};

// The first letters are those of the keys in a header.
bool MayStart(absl::string_view line) {
  if (line[0] == '#') return line == kMagic;
  return absl::StrContains("cdepstv", line[0]) && KindOf(line) == Kind::kHeader;
}

// YAML has the keys of a header too, and source code may quote the first line. The proof is a line
// such as "fn=" after the header.
Match Detect(LineReader& lines, const Gap& /*gap*/) {
  if (!MayStart(TrimLeft(lines.Text()))) return Match::kNo;
  const Match doubt = TrimLeft(lines.Text()) == kMagic ? Match::kPossible : Match::kNo;
  bool has_events = false;
  for (size_t ahead = 0; ahead < kMaxHeadLines; ++ahead) {
    const absl::string_view text = TrimLeft(lines.Text(ahead));
    if (text.empty() || text[0] == '#') continue;
    const Kind kind = KindOf(text);
    if (kind != Kind::kHeader)
      return has_events && kind == Kind::kSpecification ? Match::kCertain : doubt;
    has_events |= absl::StartsWith(text, "events:");
  }
  return doubt;
}

}  // namespace
}  // namespace profconv::callgrind

namespace profconv {

Format CallgrindFormat() {
  return {.name = "callgrind",
          .description = "the files of KCachegrind: from valgrind, Xdebug or Haiku's `profile -v`",
          .output_extensions = {".callgrind"},
          .reader = TextReader{.detect = callgrind::Detect,
                               .open = OpenSectionWith<callgrind::CallgrindReader>,
                               .may_start = callgrind::MayStart,
                               .first_bytes = "#cdepstv"},
          .writer = Writer{.needs = {.binaries = true, .sources = true},
                           .keeps = {.functions = Keeps::Functions::kNamesAndFiles,
                                     .types = Keeps::Types::kAll,
                                     .binaries = true},
                           .write = callgrind::Write}};
}

}  // namespace profconv
