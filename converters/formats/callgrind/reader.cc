#include "converters/formats/callgrind/reader.h"

#include "absl/strings/match.h"
#include "converters/base/status.h"
#include "converters/common/records/damage.h"
#include "converters/formats/callgrind/conversion.h"
#include "converters/formats/callgrind/parser.h"
#include "converters/text/words.h"

namespace profconv::callgrind {
namespace {

constexpr absl::string_view kMagic = "# callgrind format";
constexpr size_t kMaxHeadLines = 64;

class CallgrindReader final : public SectionReader {
 public:
  explicit CallgrindReader(const ReadContext& context)
      : context_(context), damage_(context.diagnostics) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    if (std::exchange(started_, true)) damage_.SkipLines(gap);
    if (TrimLeft(lines.Text()) == kMagic) lines.Advance();
    for (const Line* line = lines.Peek(); line != nullptr; lines.Advance(), line = lines.Peek()) {
      const absl::string_view text = TrimLeft(line->text);
      if (text.empty()) continue;
      const Kind kind = KindOf(text);
      if (!Belongs(text, kind)) break;
      ended_ = absl::StartsWith(text, "totals:");
      // A name that is cut short has no costs yet, and need not be the end of all else.
      if (line->unterminated && kind == Kind::kSpecification) continue;
      // After an error the section goes on, so that its rest is not taken for other profiles.
      if (!status_.ok()) continue;
      if (const absl::Status status = parser_.Parse(text, kind); !status.ok())
        status_ = InputError(line->number, status.message());
    }
    return status_;
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view text = TrimLeft(lines.Text());
    const Kind kind = KindOf(text);
    // Costs after foreign text may belong to a call or a function that was lost with it.
    return !gap.has_boundary && Belongs(text, kind) &&
           (kind != Kind::kCost || gap.other_lines == 0);
  }

  absl::StatusOr<Profile> Finish(const Gap& gap) override {
    if (!ended_ && !gap.has_boundary) damage_.SkipLines(gap);
    if (!parser_.has_costs()) return Profile();
    ASSIGN_OR_RETURN(File file, std::move(parser_).Finish());
    return ToProfile(std::move(file), context_);
  }

 private:
  // After its totals, a file has further parts or nothing.
  bool Belongs(absl::string_view text, Kind kind) const {
    if (parser_.has_costs() && absl::StartsWith(text, "version:")) return false;
    return ended_ ? kind == Kind::kHeader : kind != Kind::kNone;
  }

  const ReadContext& context_;
  DamageLog damage_;
  Parser parser_;
  absl::Status status_;
  bool started_ = false;
  bool ended_ = false;
};

}  // namespace

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  if (TrimLeft(lines.Text()) == kMagic) return Match::kCertain;
  if (KindOf(TrimLeft(lines.Text())) != Kind::kHeader) return Match::kNo;
  // YAML has such keys too, but no "fn=" after them.
  bool has_events = false;
  for (size_t ahead = 0; ahead < kMaxHeadLines; ++ahead) {
    const absl::string_view text = TrimLeft(lines.Text(ahead));
    if (text.empty() || text[0] == '#') continue;
    const Kind kind = KindOf(text);
    if (kind != Kind::kHeader)
      return has_events && kind == Kind::kSpecification ? Match::kCertain : Match::kNo;
    has_events |= absl::StartsWith(text, "events:");
  }
  return Match::kNo;
}

std::unique_ptr<SectionReader> Open(const ReadContext& context) {
  return std::make_unique<CallgrindReader>(context);
}

}  // namespace profconv::callgrind

namespace profconv {

Format CallgrindFormat() {
  return {.name = "callgrind",
          .description =
              "the files of valgrind's callgrind and cachegrind, and of Haiku's `profile -v`",
          .reader = TextReader{.detect = callgrind::Detect, .open = callgrind::Open}};
}

}  // namespace profconv
