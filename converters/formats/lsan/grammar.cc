#include "converters/formats/lsan/grammar.h"

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::lsan {
namespace {

// "300 byte(s) in 3 object(s)", "300 byte(s) leaked in 3 allocation(s)."
std::optional<Amount> ParseAmount(absl::string_view text) {
  const std::optional<int64_t> bytes = ParseCount(TakeWord(text));
  if (!bytes.has_value() || TakeWord(text) != "byte(s)") return std::nullopt;
  if (FirstWord(text) == "leaked") TakeWord(text);
  if (TakeWord(text) != "in") return std::nullopt;
  const std::optional<int64_t> objects = ParseCount(TakeWord(text));
  if (!objects.has_value() || text.empty()) return std::nullopt;
  return Amount{*bytes, *objects};
}

// Removes "(/lib/libc.so.6+0x27249)" or "(<unknown module>)".
bool TakeBinary(absl::string_view& text, FrameLine& frame) {
  if (absl::ConsumeSuffix(&text, "(<unknown module>)")) return true;
  absl::string_view rest = text;
  const size_t offset = rest.rfind("+0x");
  if (!absl::ConsumeSuffix(&rest, ")") || offset == rest.npos || !IsHex(rest.substr(offset + 3)))
    return false;
  const size_t open = std::min(rest.find("(/"), rest.rfind('(', offset));
  if (open > offset) return false;
  frame.binary = rest.substr(open + 1, offset - open - 1);
  text = rest.substr(0, open);
  return true;
}

// Removes "demo.cc:24:3". A whole path may hold blanks, and may lack its line.
bool TakeFile(absl::string_view& text, FrameLine& frame) {
  const size_t path = text.find(" /");
  absl::string_view file = path != text.npos ? text.substr(path + 1) : LastWord(text);
  const size_t size = file.size();
  if (size == text.size()) return false;
  for (int numbers = 0; numbers < 2; ++numbers) {
    const size_t colon = file.rfind(':');
    const std::optional<int64_t> number = ParseCount(file.substr(colon + 1));
    if (colon == file.npos || !number.has_value()) break;
    frame.line = *number;
    file = file.substr(0, colon);
  }
  const bool has_extension = absl::StrContains(file, '.') && IsLetter(file.back());
  if (file.size() == size && path == text.npos && !has_extension && file != "<null>") return false;
  if (file != "<null>" && file != "??") frame.file = file;
  text.remove_suffix(size);
  return true;
}

}  // namespace

bool IsOpening(absl::string_view line) {
  return absl::EndsWith(line, "LeakSanitizer: detected memory leaks");
}

bool StartsLeak(absl::string_view line) {
  const absl::string_view kind = TakeWord(line);
  return (kind == "Direct" || kind == "Indirect") && TakeWord(line) == "leak" &&
         TakeWord(line) == "of" && !line.empty() && IsDigit(TrimLeft(line)[0]);
}

std::optional<Amount> ParseLeak(absl::string_view line) {
  if (!StartsLeak(line)) return std::nullopt;
  return ParseAmount(line.substr(line.find("of") + 2));
}

std::optional<Amount> ParseSummary(absl::string_view line) {
  if (TakeWord(line) != "SUMMARY:" || !absl::EndsWith(TakeWord(line), "Sanitizer:"))
    return std::nullopt;
  return ParseAmount(line);
}

std::optional<FrameLine> ParseFrame(absl::string_view line) {
  absl::string_view word = TakeWord(line);
  if (!absl::ConsumePrefix(&word, "#")) return std::nullopt;
  const std::optional<int64_t> number = ParseCount(word);
  word = TakeWord(line);
  const std::optional<uint64_t> address = ParseAddress(word);
  if (!number || !address || !absl::StartsWith(word, "0x")) return std::nullopt;
  FrameLine frame{*number, *address};
  line = Trim(line.substr(0, line.rfind(" (BuildId:")));
  const bool named = absl::ConsumePrefix(&line, "in ");
  frame.placed = TakeBinary(line, frame) || (named && TakeFile(line, frame));
  if (named) frame.function = Trim(line);
  return frame;
}

}  // namespace profconv::lsan
