#include "converters/formats/lsan/grammar.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/common/perf/names.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::lsan {
namespace {

// Removes "300 byte(s) in 3 object(s)" or "300 byte(s) leaked in 3 allocation(s).".
std::optional<Amount> TakeAmount(absl::string_view& text) {
  const std::optional<int64_t> bytes = ParseCount(TakeWord(text));
  if (!bytes.has_value() || TakeWord(text) != "byte(s)") return std::nullopt;
  if (FirstWord(text) == "leaked") TakeWord(text);
  if (TakeWord(text) != "in") return std::nullopt;
  const std::optional<int64_t> objects = ParseCount(TakeWord(text));
  if (!objects.has_value() || TakeWord(text).empty()) return std::nullopt;
  return Amount{*bytes, *objects};
}

// Removes all up to the figures of a leak's heading. Returns whether the leak is direct.
std::optional<bool> TakeLeakKind(absl::string_view& line) {
  // Prose may mention a leak, so a prefix is passed only in a line that ends as the heading does.
  const bool may_have_prefix = absl::EndsWith(line, "allocated from:");
  do {
    const absl::string_view kind = TakeWord(line);
    if (kind != "Direct" && kind != "Indirect") continue;
    if (TakeWord(line) == "leak" && TakeWord(line) == "of") return kind == "Direct";
  } while (may_have_prefix && !line.empty());
  return std::nullopt;
}

// Removes all up to the function. A frame has no address in ThreadSanitizer's layout, which the
// option stack_trace_format can choose. Such a frame may have no prefix.
bool TakeNumberAndAddress(absl::string_view& line, FrameLine& frame) {
  for (bool first = true; !line.empty(); first = false) {
    absl::string_view word = TakeWord(line);
    const std::optional<int64_t> number =
        absl::ConsumePrefix(&word, "#") ? ParseCount(word) : std::nullopt;
    if (!number.has_value()) continue;
    frame.number = *number;
    if (absl::StartsWith(FirstWord(line), "0x")) {
      frame.address = ParseAddress(TakeWord(line)).value_or(0);  // A writer may shorten it.
      return true;
    }
    if (first && absl::StrContains(line, "+0x")) return true;
  }
  return false;
}

// macOS names the architecture after the binary: "demo:arm64".
absl::string_view WithoutArchitecture(absl::string_view binary) {
  const size_t colon = binary.rfind(':');
  if (colon == binary.npos) return binary;
  for (const absl::string_view family : {"arm", "x86_64", "i386", "riscv", "loongarch"}) {
    if (absl::StartsWith(binary.substr(colon + 1), family)) return binary.substr(0, colon);
  }
  return binary;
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
  frame.binary = WithoutArchitecture(rest.substr(open + 1, offset - open - 1));
  text = rest.substr(0, open);
  return true;
}

// Removes ":24:3", ":24", addr2line's ":?" or Visual Studio's "(24,3)" from the end of a file.
void TakeLineNumber(absl::string_view& file, FrameLine& frame) {
  if (absl::ConsumeSuffix(&file, ":?")) return;
  if (const size_t open = file.rfind('('); open != file.npos) {
    absl::string_view rest = file.substr(open);
    if ((TakeShape(rest, "(*)") || TakeShape(rest, "(*,*)")) && rest.empty()) {
      const size_t size = file.find_first_of(",)", open) - open - 1;
      frame.line = ParseCount(file.substr(open + 1, size)).value_or(0);
      file = file.substr(0, open);
      return;
    }
  }
  for (int numbers = 0; numbers < 2; ++numbers) {
    const size_t colon = file.rfind(':');
    const std::optional<int64_t> number = ParseCount(file.substr(colon + 1));
    if (colon == file.npos || !number.has_value()) return;
    frame.line = *number;
    file = file.substr(0, colon);
  }
}

// Where an absolute path starts, which may hold blanks: "/a b/s.h" or "C:\a b\s.h".
size_t FindAbsolutePath(absl::string_view text) {
  if (const size_t slash = text.find(" /"); slash != text.npos) return slash + 1;
  const size_t drive = text.find(":\\");
  return drive != text.npos && drive > 2 && text[drive - 2] == ' ' ? drive - 1 : text.npos;
}

// Removes "demo.cc:24:3". A file with an absolute path or an extension may lack its line.
bool TakeFile(absl::string_view& text, FrameLine& frame) {
  const size_t path = FindAbsolutePath(text);
  absl::string_view file = path != text.npos ? text.substr(path) : LastWord(text);
  const size_t size = file.size();
  if (size == text.size()) return false;
  // Some symbolizers put the place in parentheses.
  if (absl::StartsWith(file, "(") && absl::StrContains(file, ':') && file.back() == ')') {
    absl::string_view inside = file.substr(1, size - 2);
    if (IsDigits(inside.substr(inside.rfind(':') + 1))) file = inside;
  }
  TakeLineNumber(file, frame);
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
  return TakeLeakKind(line).has_value() && !line.empty() && IsDigit(TrimLeft(line)[0]);
}

std::optional<Leak> ParseLeak(absl::string_view line) {
  const std::optional<bool> direct = TakeLeakKind(line);
  const std::optional<Amount> amount = direct.has_value() ? TakeAmount(line) : std::nullopt;
  if (!direct.has_value() || !amount.has_value()) return std::nullopt;
  TakeWord(line);  // "allocated"
  TakeWord(line);  // "from:"
  return Leak{*direct, *amount, !line.empty()};
}

std::optional<Amount> ParseSummary(absl::string_view line) {
  const size_t start = line.find("SUMMARY:");
  if (start == line.npos) return std::nullopt;
  line.remove_prefix(start);
  TakeWord(line);
  return absl::EndsWith(TakeWord(line), "Sanitizer:") ? TakeAmount(line) : std::nullopt;
}

std::optional<FrameLine> ParseFrame(absl::string_view line) {
  FrameLine frame;
  if (!TakeNumberAndAddress(line, frame)) return std::nullopt;
  line = Trim(line.substr(0, std::min(line.rfind(" (BuildId:"), line.rfind(" (discriminator "))));
  const bool named = absl::ConsumePrefix(&line, "in ") || (frame.address == 0 && line != "in");
  frame.has_place = TakeBinary(line, frame);
  line = TrimRight(line);
  // The default layout has a file or a binary. ThreadSanitizer's has both.
  if (named && (!frame.has_place || frame.address == 0)) frame.has_place |= TakeFile(line, frame);
  line = Trim(line);
  if (named && line != "??" && line != "<null>") frame.function = perf::WithoutOffset(line);
  return frame;
}

bool IsOverflowNotice(absl::string_view line) {
  return absl::StrContains(line, "Too many leaks! Only the first");
}

bool IsRemark(absl::string_view line) {
  line = TrimLeft(line);
  return absl::EndsWith(line, " top leak(s):") || absl::EndsWith(line, " more leak(s).") ||
         line == "Objects leaked above:" || line == "<empty stack>" ||
         absl::StartsWith(line, "DEDUP_TOKEN:") ||
         (absl::StartsWith(line, "0x") && absl::EndsWith(line, " bytes)"));
}

}  // namespace profconv::lsan
