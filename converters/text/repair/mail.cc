// Damage from mail, and from trackers that quote as mail does.

#include "absl/strings/match.h"
#include "converters/text/numbers.h"
#include "converters/text/repair/stages.h"
#include "converters/text/words.h"

namespace profconv::repair {
namespace {

constexpr size_t kMaxQuoteIndent = 4;
constexpr int kFlattenedLines = 4;  // Fewer may be prose with a ">" in it.
// Encoders break a line at 76 characters, or a little before.
constexpr size_t kShortestBrokenLine = 70;
constexpr size_t kLongestEncodedLine = 78;

bool IsUpperHex(char c) { return IsDigit(c) || (c >= 'A' && c <= 'F'); }

bool IsEncodedByte(absl::string_view line, size_t at) {
  return at < line.size() && at + 2 < line.size() && line[at] == '=' && IsUpperHex(line[at + 1]) &&
         IsUpperHex(line[at + 2]);
}

bool IsEncodingHeader(absl::string_view line) {
  return absl::EqualsIgnoreCase(line, "Content-Transfer-Encoding: quoted-printable");
}

// How much the code at `at` speaks for the encoding. "prio=20" and "n>=20" look like one too.
int WeightOfCode(absl::string_view line, size_t at) {
  const absl::string_view code = line.substr(at + 1, 2);
  const bool is_blank = code == "20" || code == "09";
  const bool starts_character = code[0] >= 'C';  // In UTF-8, of several bytes.
  if (IsEncodedByte(line, at + 3) && (is_blank || starts_character || code == "3D"))
    return EncodingHints::kProof;
  const char before = at > 0 ? line[at - 1] : ' ';
  const bool at_end = at + 3 == line.size();  // Where encoders must encode a blank.
  if (is_blank && (at == 0 || (at_end && absl::StrContains(" \t|:%", before))))
    return EncodingHints::kProof;
  if (code == "3D" && IsBlank(before)) return EncodingHints::kProof;
  return code == "3D" || (is_blank && at_end && !absl::StrContains("<>!", before)) ? 1 : 0;
}

}  // namespace

size_t QuoteLength(absl::string_view line) {
  if (!absl::StartsWith(TrimLeft(line), ">")) return 0;
  size_t length = 0;
  while (true) {
    const size_t mark = line.substr(length, kMaxQuoteIndent + 1).find_first_not_of(' ');
    if (mark == line.npos || line[length + mark] != '>') break;
    length += mark + 1;
  }
  return length > 0 && line.substr(length, 1) == " " ? length + 1 : length;
}

size_t FlattenedLineLength(absl::string_view text) {
  int open_brackets = 0;
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at] != '<' && text[at] != '>') continue;
    if (absl::EndsWith(text.substr(0, at), "operator")) {
      while (at + 1 < text.size() && absl::StrContains("<=>", text[at + 1])) ++at;
    } else if (text[at] == '<') {
      ++open_brackets;
    } else if (text[at - 1] == ' ' && (open_brackets == 0 || text[at - 2] != '>')) {
      return at;  // Inside a C++ name, a space comes before ">" only after another.
    } else if (text[at - 1] != '-' && open_brackets > 0) {
      --open_brackets;
    }
  }
  return text.size();
}

bool IsFlattened(absl::string_view line) {
  const size_t quote = QuoteLength(line);
  if (quote == 0) return false;
  line.remove_prefix(quote - 1);
  for (int lines = 1; lines < kFlattenedLines; ++lines)
    line.remove_prefix(FlattenedLineLength(line));
  return !line.empty();
}

bool FitsQuotedPrintable(absl::string_view line) {
  if (line.size() > kLongestEncodedLine) return false;
  for (size_t at = line.find('='); at != line.npos; at = line.find('=', at + 1)) {
    if (at + 1 < line.size() && !IsEncodedByte(line, at)) return false;
  }
  return true;
}

bool MayBeQuotedPrintable(absl::string_view line) {
  if (line.size() > kLongestEncodedLine) return false;
  return absl::StrContains(line, '=') ? FitsQuotedPrintable(line) : IsEncodingHeader(line);
}

EncodingHints HintsOfQuotedPrintable(absl::string_view line) {
  if (!MayBeQuotedPrintable(line)) return {};
  if (IsEncodingHeader(line)) return {.codes = EncodingHints::kProof};
  EncodingHints hints;
  // A name such as operator<<= may end a long line too.
  if (line.back() == '=' && line.size() >= kShortestBrokenLine &&
      !absl::StrContains(line.substr(line.size() - 11), "operator")) {
    hints.soft_break = EncodingHints::kProof;
  }
  for (size_t at = line.find('='); IsEncodedByte(line, at); at = line.find('=', at + 1))
    hints.codes = std::max(hints.codes, WeightOfCode(line, at));
  return hints;
}

bool DecodeQuotedPrintable(absl::string_view line, std::string& out) {
  for (size_t at = 0; at < line.size(); ++at) {
    if (IsEncodedByte(line, at)) {
      out += static_cast<char>(ParseAddress(line.substr(at + 1, 2)).value_or(0));
      at += 2;
    } else if (line[at] == '=' && at + 1 == line.size()) {
      return true;
    } else {
      out += line[at];
    }
  }
  return false;
}

}  // namespace profconv::repair
