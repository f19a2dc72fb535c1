#include "tests/support/pastes.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace profconv::test {
namespace {

using Text = absl::string_view;

std::vector<Text> LinesOf(Text text) { return absl::StrSplit(absl::StripSuffix(text, "\n"), '\n'); }

std::string AroundLines(Text before, Text text, Text after) {
  std::string result;
  for (const Text line : LinesOf(text)) absl::StrAppend(&result, before, line, after);
  return result;
}

// Of characters up to U+FFFF.
std::string AsUtf16(Text text) {
  std::string result = "\xff\xfe";
  for (size_t at = 0; at < text.size();) {
    uint32_t code = static_cast<uint8_t>(text[at++]);
    const int more = code < 0x80 ? 0 : code < 0xe0 ? 1 : 2;
    if (more > 0) code &= 0x3fU >> more;
    for (int i = 0; i < more; ++i) code = code << 6 | (text[at++] & 0x3f);
    result += {static_cast<char>(code), static_cast<char>(code >> 8)};
  }
  return result;
}

std::string AsQuotedPrintable(Text text) {
  std::string result;
  for (const Text line : LinesOf(text)) {
    size_t width = 0;
    for (size_t at = 0; at < line.size(); ++at) {
      const char c = line[at];
      const bool plain = c == ' ' || c == '\t' ? at + 1 < line.size() : c > ' ' && c != '=';
      const std::string code = plain ? std::string(1, c) : absl::StrFormat("=%02X", c & 0xff);
      if (width + code.size() > 75) {
        result += "=\n";
        width = 0;
      }
      result += code;
      width += code.size();
    }
    result += '\n';
  }
  return "Content-Transfer-Encoding: quoted-printable\n\n" + result;
}

std::string AsHtml(Text text) {
  return absl::StrCat("<pre>",
                      absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}}),
                      "</pre>\n");
}

}  // namespace

const std::vector<Paste>& HarmlessPastes() {
  static const auto* const pastes = new std::vector<Paste>{
      {"clean", [](Text text) { return std::string(text); }},
      {"CRLF", [](Text text) { return AroundLines("", text, "\r\n"); }},
      {"CR", [](Text text) { return AroundLines("", text, "\r"); }},
      {"trailing blanks", [](Text text) { return AroundLines("", text, " \t \n"); }},
      {"byte order mark", [](Text text) { return absl::StrCat("\xef\xbb\xbf", text); }},
      {"UTF-16", AsUtf16},
      {"title", [](Text text) { return absl::StrCat("Profile of Tuesday's build\n\n", text); }},
      {"fence",
       [](Text text) { return absl::StrCat("I get this:\n```\n", text, "```\nAny idea?\n"); }},
      {"quoted", [](Text text) { return AroundLines("> > ", text, "\n"); }},
      {"quoted-printable", AsQuotedPrintable},
      {"timestamps",
       [](Text text) { return AroundLines("2026-03-04T10:11:12.1234567Z ", text, "\n"); }},
      {"colours", [](Text text) { return AroundLines("\x1b[31m", text, "\x1b[m\n"); }},
      {"HTML", AsHtml},
      {"no-break spaces", [](Text text) {
         return absl::StrReplaceAll(text, {{"  ", "\xc2\xa0 "}});
       }}};
  return *pastes;
}

std::string Collapsed(absl::string_view text) {
  std::string result;
  for (const Text line : LinesOf(text)) {
    absl::StrAppend(
        &result,
        absl::StrJoin(absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty()), " "), "\n");
  }
  return result;
}

std::string Flattened(absl::string_view text) { return AroundLines("> ", Collapsed(text), " "); }

std::string WithDecimalCommas(absl::string_view text) {
  std::string result(text);
  for (size_t at = 3; at < result.size(); ++at) {
    if (result[at] == '%' && result[at - 3] == '.') result[at - 3] = ',';
  }
  return result;
}

}  // namespace profconv::test
