#include "converters/formats/haiku/block.h"

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/text/gap.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::haiku {
namespace {

constexpr size_t kCounterLines = 16;
// How much of the program's own output may stand between two lines of a block.
constexpr size_t kMaxIntruders = 4;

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
  return take("tick interval:", block.interval) || take("total ticks:", block.total) ||
         take("unknown ticks:", block.unknown) || take("dropped ticks:", block.dropped) ||
         take("missed ticks:", block.missed);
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

// Adds a line to the block, if it fits there.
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

bool GoesOnAfterIntruder(LineReader& lines, Part part) {
  for (size_t ahead = 0; ahead <= kMaxIntruders && lines.Peek(ahead) != nullptr; ++ahead) {
    const Line& line = *lines.Peek(ahead);
    if (IsTitle(line.text) || IsBoundary(line.text)) return false;
    Block unused;
    if (!line.text.empty() && !IsRule(line.text) && ParseLine(line, part, unused)) return true;
    if (IsBlockPart(line.text)) return false;
  }
  return false;
}

}  // namespace

bool IsTitle(absl::string_view line) {
  return TakeWords(line, "profiling results for") && absl::EndsWith(line, "):");
}

bool IsBlockPart(absl::string_view line) {
  return IsImageHeading(line) || IsFunctionHeading(line) || TakeWords(line, "tick interval:") ||
         TakeWords(line, "total ticks:");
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

bool IsInclusive(LineReader& lines) {
  Block block;
  for (size_t ahead = 1; ahead < kCounterLines; ++ahead) {
    if (!lines.Text(ahead).empty() && !ParseCounter(lines.Text(ahead), block)) break;
  }
  return block.inclusive;
}

Block ReadBlock(LineReader& lines, DamageLog& damage) {
  Block block{.line = lines.Peek()->number};
  Part part = Part::kCounters;
  if (IsTitle(lines.Text())) {
    ParseTitle(lines.Text(), block);
  } else if (!ParseLine(*lines.Peek(), part, block)) {
    damage.SkipRecord(*lines.Peek(), "it has no number");
  }
  for (lines.Advance(); lines.Peek() != nullptr; lines.Advance()) {
    if (ParseLine(*lines.Peek(), part, block)) continue;
    if (!GoesOnAfterIntruder(lines, part)) break;
    damage.SkipRecord(*lines.Peek(), "it is no row of its table");
  }
  return block;
}

}  // namespace profconv::haiku
