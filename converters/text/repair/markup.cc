// Damage from web pages and chats.

#include <algorithm>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/escape.h"
#include "converters/text/lanes.h"
#include "converters/text/numbers.h"
#include "converters/text/repair/stages.h"
#include "converters/text/words.h"

namespace profconv::repair {
namespace {

constexpr absl::string_view kFence = "```";
constexpr size_t kMaxTagBytes = 512;
constexpr absl::string_view kElements[] = {"a",    "b", "body", "br",  "code", "div",    "font",
                                           "html", "i", "p",    "pre", "span", "strong", "tt"};

struct Tag {
  absl::string_view name;
  size_t length;
  bool ends;  // It closes an element, or breaks the line.
  bool opens_block;
  bool unmistakable;  // It could not be the argument of a C++ template, as <code> could.
};

std::optional<Tag> TagAt(absl::string_view line, size_t at) {
  absl::string_view rest = line.substr(at + 1, kMaxTagBytes);
  const bool closes = absl::ConsumePrefix(&rest, "/");
  const absl::string_view name =
      rest.substr(0, std::find_if_not(rest.begin(), rest.end(), IsLetter) - rest.begin());
  if (std::find(std::begin(kElements), std::end(kElements), name) == std::end(kElements)) {
    return std::nullopt;
  }
  const size_t end = rest.find('>');
  if (end == rest.npos) return std::nullopt;
  const absl::string_view extra = rest.substr(name.size(), end - name.size());
  const bool attributes = absl::StartsWith(extra, " ") && absl::StrContains(extra, '=');
  if (!extra.empty() && !attributes && TrimLeft(extra) != "/") return std::nullopt;
  const bool opens_block = (name == "pre" || name == "html" || name == "code") && at == 0 &&
                           rest.substr(end + 1, 1) != ";";  // That is a frame.
  return Tag{name, end + (closes ? 3 : 2), closes || name == "br", opens_block && !closes,
             closes || attributes || opens_block || name == "br"};
}

bool HasTagThat(absl::string_view line, bool Tag::*quality) {
  for (size_t at = line.find('<'); at != line.npos; at = line.find('<', at + 1)) {
    if (const std::optional<Tag> tag = TagAt(line, at); tag.has_value() && *tag.*quality)
      return true;
  }
  return false;
}

// The character for what stands between & and ;.
std::optional<char32_t> EntityValue(absl::string_view name) {
  constexpr std::pair<absl::string_view, char32_t> kNamed[] = {
      {"lt", '<'}, {"gt", '>'}, {"amp", '&'}, {"quot", '"'}, {"apos", '\''}, {"nbsp", ' '}};
  for (const auto& [known, value] : kNamed) {
    if (name == known) return value;
  }
  std::optional<uint64_t> code;
  if (absl::ConsumePrefix(&name, "#x")) {
    code = ParseAddress(name);
  } else if (absl::ConsumePrefix(&name, "#")) {
    code = ParseCount(name);
  }
  if (!code.has_value() || *code > 0x10ffff || (*code < ' ' && *code != '\t')) return std::nullopt;
  return static_cast<char32_t>(*code);
}

}  // namespace

bool HasMarksInside(absl::string_view line) {
  // The last two are in a no-break space and in a byte order mark.
  const auto is_mark = [](auto c) {
    return (c == '\x1b') | (c == '&') | (c == '<') | (c == '`') |
           (c == static_cast<signed char>(0xa0)) | (c == static_cast<signed char>(0xef));
  };
  if (!AnyByte(line, is_mark)) return false;
  thread_local std::string copy;
  copy.assign(line.data(), line.size());
  return RemoveColour(copy) || DetachFences(copy) || HasTags(line) || DecodeEntities(copy) ||
         RestoreSpaces(copy);
}

bool HasTags(absl::string_view line) { return HasTagThat(line, &Tag::unmistakable); }
bool HasEndTag(absl::string_view line) { return HasTagThat(line, &Tag::ends); }

bool OpensHtmlBlock(absl::string_view line) {
  const std::optional<Tag> tag = absl::StartsWith(line, "<") ? TagAt(line, 0) : std::nullopt;
  return tag.has_value() && tag->opens_block;
}

bool RemoveTags(std::string& line) {
  if (!HasTags(line)) return false;
  std::string kept;
  for (size_t at = 0; at < line.size();) {
    const std::optional<Tag> tag = line[at] == '<' ? TagAt(line, at) : std::nullopt;
    if (!tag.has_value()) {
      kept += line[at++];
      continue;
    }
    at += tag->length;
    if (tag->name == "pre") absl::StrAppend(&kept, kept.empty() ? "" : "\n", kFence, "\n");
    if (tag->name == "br") kept += '\n';
  }
  if (absl::EndsWith(kept, "\n")) kept.pop_back();
  line.swap(kept);
  return true;
}

bool HasEntities(absl::string_view line) {
  if (!absl::StrContains(line, '&')) return false;
  std::string copy(line);
  return DecodeEntities(copy);
}

bool HasBareBracket(absl::string_view line) {
  for (size_t at = line.find('<'); at != line.npos; at = line.find('<', at + 1)) {
    if (!TagAt(line, at).has_value()) return true;
  }
  return false;
}

bool HasEscapedBrackets(absl::string_view line) {
  const bool has_pair = line.find("&gt;", line.find("&lt;")) != line.npos;
  return (has_pair || absl::StartsWith(line, "&gt;")) && !HasBareBracket(line);
}

bool DecodeEntities(std::string& line) {
  if (!absl::StrContains(line, '&')) return false;
  std::string decoded;
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '&') {
      const absl::string_view rest = absl::string_view(line).substr(at + 1, 9);
      const size_t end = rest.find(';');
      if (const auto value = end == rest.npos ? std::nullopt : EntityValue(rest.substr(0, end))) {
        AppendUtf8(*value, decoded);
        at += end + 1;
        continue;
      }
    }
    decoded += line[at];
  }
  line.swap(decoded);
  return line.size() != decoded.size();
}

// Chats let a fence touch its text. A single word after the opening one names a language.
bool DetachFences(std::string& line) {
  const size_t size = line.size();
  const absl::string_view inner = absl::StripSuffix(absl::StripPrefix(line, kFence), kFence);
  if (inner.size() == size || !absl::StrContains(Trim(inner), ' ')) return false;
  if (absl::EndsWith(line, kFence)) line.insert(size - kFence.size(), "\n");
  if (absl::StartsWith(line, kFence)) line.insert(kFence.size(), "\n");
  return true;
}

}  // namespace profconv::repair
