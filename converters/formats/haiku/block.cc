#include "converters/formats/haiku/block.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/lines/wrapped_lines.h"
#include "converters/text/gap.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::haiku {
namespace {

// A header has seven lines, and a paste may put an empty line after each.
constexpr size_t kMaxHeaderLines = 16;

// Removes these words, however they are spaced.
bool TakeWords(absl::string_view& line, absl::string_view words) {
  absl::string_view rest = line;
  while (!words.empty()) {
    if (TakeWord(rest) != TakeWord(words)) return false;
  }
  line = TrimLeft(rest);
  return true;
}

bool IsImageHeading(absl::string_view line) { return TakeWords(line, "hits unknown image"); }
bool IsFunctionHeading(absl::string_view line) {
  return TakeWords(line, "hits in us in % image function");
}
bool IsRule(absl::string_view line) { return absl::StartsWith(TrimLeft(line), "-----"); }

void ParseTitle(absl::string_view line, Block& block) {
  const size_t open = line.find('"');
  const size_t close = line.rfind("\" (");
  if (open == line.npos || close == line.npos || close <= open) return;
  if (absl::StrContains(line.substr(0, open), "summary")) return;
  block.thread = std::string(line.substr(open + 1, close - open - 1));
  const absl::string_view id = line.substr(close + 3);
  block.id = std::string(id.substr(0, id.find(')')));
}

bool ParseCounter(absl::string_view line, Block& block) {
  const auto number = [&] { return ParseCount(FirstWord(line)); };
  const auto take = [&](absl::string_view words, auto& field) {
    if (!TakeWords(line, words) || !number().has_value()) return false;
    field = *number();
    return true;
  };
  if (TakeWords(line, "expected ticks:")) {
    block.missed = ParseDecimal(absl::StripSuffix(LastWord(line), ")")).value_or(Decimal{}).whole;
    return true;
  }
  if (TakeWords(line, "samples/tick:")) return block.inclusive = true;
  if (take("total ticks:", block.total)) {
    // "10 (10000 us)" has the interval too, for a paste that starts here.
    TakeWord(line);
    const std::optional<int64_t> time = ParseCount(absl::StripPrefix(FirstWord(line), "("));
    if (!block.interval && time && block.total > 0) block.interval = *time / *block.total;
    return true;
  }
  return take("tick interval:", block.interval) || take("unknown ticks:", block.unknown) ||
         take("dropped ticks:", block.dropped) || take("missed ticks:", block.missed);
}

std::optional<ImageRow> ParseImageRow(absl::string_view line) {
  const std::optional<int64_t> hits = ParseCount(TakeWord(line));
  const std::optional<int64_t> unknown = ParseCount(TakeWord(line));
  const std::optional<int64_t> image = ParseCount(TakeWord(line));
  if (!hits || !unknown || !image || line.empty()) return std::nullopt;
  return ImageRow{*hits, *unknown, *image, std::string(TrimLeft(line))};
}

// The parts of a block come in this order, so a part that comes again begins the next block.
enum class Part { kCounters, kImages, kFunctions };

// Adds a line to the block. False if the line does not fit at this place.
bool ParseLine(const Line& line, Part& part, Block& block) {
  absl::string_view text = line.text;
  if (text.empty() || IsRule(text)) return true;
  if (part == Part::kCounters && ParseCounter(text, block)) return true;
  if (part == Part::kCounters && IsImageHeading(text)) {
    part = Part::kImages;
    return true;
  }
  if (part != Part::kFunctions &&
      (IsFunctionHeading(text) || TakeWords(text, "no functions were hit"))) {
    part = Part::kFunctions;
    return true;
  }
  if (std::optional<FunctionRow> row = ParseFunctionRow(text)) {
    part = Part::kFunctions;
    row->line = line.number;
    block.functions.push_back(*std::move(row));
    return true;
  }
  std::optional<ImageRow> row = part == Part::kImages ? ParseImageRow(text) : std::nullopt;
  if (!row.has_value()) return false;
  block.images.push_back(*std::move(row));
  return true;
}

// How many lines of other text, such as the program's own output, come before the block goes on.
std::optional<size_t> FindNextLine(LineReader& lines, Part part) {
  return FindResumption(lines, 0, [&](absl::string_view text) {
    if (IsTitle(text) || IsBoundary(text)) return LineRole::kEnds;
    if (text.empty() || IsRule(text)) return LineRole::kStray;
    Block unused;
    if (ParseLine({text}, part, unused)) return LineRole::kResumes;
    return IsTableHeading(text) || IsFirstCounter(text) ? LineRole::kEnds : LineRole::kStray;
  });
}

// Whether a name stops inside its list of parameters or of template arguments.
bool IsUnfinished(absl::string_view name) {
  return HasOpenBracket(name) && !absl::StrContains(name, "operator<");
}

// Whether `next` is the rest of a function's row that mail has wrapped.
bool IsRestOfRow(absl::string_view so_far, absl::string_view next) {
  if (IsDigit(next[0]) || IsTitle(next) || IsBoundary(next)) return false;
  if (const std::optional<FunctionRow> row = ParseFunctionRow(so_far))
    return IsUnfinished(row->name) || next == "const" || absl::StartsWith(next, "[clone ");
  // The whole name may have gone to the next line.
  return IsDigits(LastWord(so_far)) && ParseFunctionRow(std::string(so_far) + " name").has_value();
}

// Whether the input ends in the middle of a function's row.
bool IsCutRow(const Line& line) {
  if (!line.unterminated || !IsDigits(FirstWord(line.text))) return false;
  const std::optional<FunctionRow> row = ParseFunctionRow(line.text);
  return !row.has_value() || IsUnfinished(row->name);
}

}  // namespace

bool IsTitle(absl::string_view line) {
  return TakeWords(line, "profiling results for") && absl::EndsWith(line, "):");
}

bool IsTableHeading(absl::string_view line) {
  return IsImageHeading(line) || IsFunctionHeading(line);
}

bool IsFirstCounter(absl::string_view line) {
  return TakeWords(line, "tick interval:") || TakeWords(line, "total ticks:");
}

std::optional<FunctionRow> ParseFunctionRow(absl::string_view line) {
  const std::optional<int64_t> hits = ParseCount(TakeWord(line));
  if (!hits.has_value()) return std::nullopt;
  const std::optional<int64_t> microseconds = ParseCount(TakeWord(line));
  const absl::string_view share = TakeWord(line);
  const std::optional<Decimal> percent = IsDigits(share) ? std::nullopt : ParseDecimal(share);
  const std::optional<int64_t> image = ParseCount(TakeWord(line));
  if (!microseconds || !percent || !image || line.empty()) return std::nullopt;
  return FunctionRow{*hits, *microseconds, percent->ToDouble(), *image,
                     std::string(TrimLeft(line))};
}

Block PeekHeader(LineReader& lines) {
  Block block;
  ParseTitle(lines.Text(), block);
  for (size_t ahead = 1; ahead < kMaxHeaderLines; ++ahead) {
    if (!lines.Text(ahead).empty() && !ParseCounter(lines.Text(ahead), block)) break;
  }
  return block;
}

Block ReadBlock(LineReader& lines, DamageLog& damage, Diagnostics& diagnostics) {
  Block block{.line = lines.Peek()->number};
  Part part = Part::kCounters;
  if (IsTitle(lines.Text())) {
    ParseTitle(lines.Text(), block);
    lines.Advance();
  } else if (Block unused; IsFirstCounter(lines.Text()) && !ParseCounter(lines.Text(), unused)) {
    damage.SkipRecord(*lines.Peek(), "the counter has no number");
    lines.Advance();
  }
  while (lines.Peek() != nullptr) {
    const JoinedLines joined = JoinWrapped(lines, 0, IsRestOfRow);
    const Line line{joined.text, lines.Peek()->number, lines.Peek(joined.count - 1)->unterminated};
    if (part == Part::kFunctions && IsCutRow(line)) {
      damage.SkipRecord(line, "the input ends inside the row");
    } else if (!ParseLine(line, part, block)) {
      const std::optional<size_t> stray_lines = FindNextLine(lines, part);
      if (stray_lines.value_or(0) == 0) break;
      SkipStrayLines(lines, *stray_lines, "a thread's tables", diagnostics);
      continue;
    }
    lines.Advance(joined.count);
  }
  return block;
}

}  // namespace profconv::haiku
