#include "converters/text/repair/escaping.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "converters/base/escape.h"
#include "converters/io/compression.h"
#include "converters/text/repair/stages.h"
#include "converters/text/words.h"

namespace profconv {
namespace {

// A name may come to stand at the start of a file, where it must not pass for a magic number.
std::string OnOneLine(absl::string_view name) {
  const std::string text = OneLine(name);
  const bool is_magic =
      LooksPacked(text) || absl::StartsWith(text, "\xff\xfe") || absl::StartsWith(text, "\xfe\xff");
  return is_magic ? EscapeFirstByte(text) : text;
}

std::string WithoutMarks(absl::string_view text) {
  const std::string escaped = absl::StrReplaceAll(text, {{"&", R"(\x26)"},
                                                         {"<", R"(\x3c)"},
                                                         {"`", R"(\x60)"},
                                                         {"\xc2\xa0", R"(\xc2\xa0)"},
                                                         {" \xa0", R"( \xa0)"},
                                                         {"\xef\xbb\xbf", R"(\xef\xbb\xbf)"}});
  // In the line, a blank may stand before the name.
  return absl::StartsWith(escaped, "\xa0") ? EscapeFirstByte(escaped) : escaped;
}

}  // namespace

std::string EscapeForText(absl::string_view name) {
  std::string text = OnOneLine(name);
  if (absl::StrContains(text, '=')) {
    const repair::EncodingHints hints = repair::HintsOfQuotedPrintable(" " + text);
    if (hints.codes > 0 || hints.soft_break > 0) absl::StrReplaceAll({{"=", R"(\x3d)"}}, &text);
  }
  return repair::HasMarksInside(text) || absl::StrContains(text, "```") ? WithoutMarks(text) : text;
}

std::string EscapeForLineEnd(absl::string_view name) {
  std::string text = EscapeForText(name);
  // Near column 76, a final "=" that stands alone would be read as a mail's soft line break.
  if (LastWord(text) == "=" && !absl::EndsWith(text, "operator ="))
    text.replace(text.rfind('='), 1, R"(\x3d)");
  return text;
}

std::string EscapeForRecord(absl::string_view name) {
  std::string text = OnOneLine(name);
  if (text.find_first_of("&`\xa0\xef") == text.npos) return text;
  // In the line, a blank or a ";" may stand on either side of the name.
  const bool misleads = absl::StrContains(text, "&lt") || absl::StartsWith(text, "&gt") ||
                        absl::StrContains(text, "```") || absl::StartsWith(text, "\xef\xbb\xbf") ||
                        repair::PadsWithNoBreakSpaces(absl::StrCat(text, " "));
  return misleads ? WithoutMarks(text) : text;
}

bool StartsLikeDamage(absl::string_view line) {
  return repair::QuoteLength(line) > 0 || repair::LogPrefixLength(line) > 0 ||
         repair::OpensHtmlBlock(line);
}

std::string EscapeFirstByte(absl::string_view text) {
  return absl::StrCat("\\x", absl::Hex(static_cast<uint8_t>(text[0]), absl::kZeroPad2),
                      text.substr(1));
}

}  // namespace profconv
