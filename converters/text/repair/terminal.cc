// Damage from terminals and logs.

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "converters/text/repair/stages.h"
#include "converters/text/words.h"

namespace profconv::repair {
namespace {

// The length of the escape sequence that `text` starts with, or 0.
size_t SequenceLength(absl::string_view text) {
  if (absl::StartsWith(text, "\x1b(B")) return 3;
  if (!absl::StartsWith(text, "\x1b[")) return 0;
  size_t end = 2;
  while (end < text.size() && text[end] >= '0' && text[end] <= '?') ++end;
  return end < text.size() && IsLetter(text[end]) ? end + 1 : 0;
}

// "2026-03-04T10:11:12.123Z", "2026/03/04 10:11:12,123" or "10:11:12".
[[gnu::flatten]] bool TakeClockTime(absl::string_view& text) {
  if (text.empty() || !IsDigit(text[0])) return false;
  absl::string_view rest = text;
  (void)(TakeShape(rest, "9999-99-99T") || TakeShape(rest, "9999-99-99 ") ||
         TakeShape(rest, "9999/99/99 "));
  if (!TakeShape(rest, "99:99:99")) return false;
  (void)(TakeShape(rest, ".*") || TakeShape(rest, ",*"));
  (void)(TakeShape(rest, "Z") || TakeShape(rest, "+99:99") || TakeShape(rest, "-99:99") ||
         TakeShape(rest, "+9999") || TakeShape(rest, "-9999"));
  text = rest;
  return true;
}

// " host unit[12]:", as syslog and journalctl put it after the time.
bool TakeSender(absl::string_view& text) {
  absl::string_view rest = text;
  TakeWord(rest);
  const absl::string_view unit = TakeWord(rest);
  absl::string_view pid = absl::ClippedSubstr(unit, unit.rfind('['));
  if (unit != "kernel:" && !(TakeShape(pid, "[*]:") && pid.empty())) return false;
  text = rest;
  return true;
}

// "Mar 11 08:14:02 host unit[12]:"
bool TakeSyslogPrefix(absl::string_view& text) {
  if (text.size() < 16 || text[3] != ' ' || text[9] != ':' || !IsLetter(text[0]) ||
      !IsDigit(text[5]))
    return false;
  absl::string_view rest = text.substr(7);
  if (!TakeClockTime(rest) || !TakeSender(rest)) return false;
  text = rest;
  return true;
}

bool TakeLogPrefix(absl::string_view& text) {
  if (TakeSyslogPrefix(text)) return true;
  if (absl::ConsumePrefix(&text, "[")) {
    if (TakeClockTime(text)) return absl::ConsumePrefix(&text, "]");
    text = TrimLeft(text);
    return TakeShape(text, "*.999999]");  // The kernel's log.
  }
  if (TakeShape(text, "#* *.*")) return true;  // BuildKit.
  if (TakeClockTime(text)) {
    TakeSender(text);
    return true;
  }
  // `gh run view --log` puts the job and the step first.
  for (int field = 0; field < 2; ++field) {
    const size_t tab = text.substr(0, 200).find('\t');
    if (tab == 0 || tab == text.npos) return false;
    text.remove_prefix(tab + 1);
  }
  absl::ConsumePrefix(&text, "\xef\xbb\xbf");
  return TakeClockTime(text);
}

}  // namespace

bool RemoveColour(std::string& line) {
  if (!absl::StrContains(line, '\x1b')) return false;
  std::string kept;
  for (size_t at = 0; at < line.size();) {
    const size_t length = SequenceLength(absl::string_view(line).substr(at));
    if (length == 0) kept += line[at++];
    at += length;
  }
  line.swap(kept);
  return line.size() != kept.size();
}

bool RestoreSpaces(std::string& line) {
  bool changed = absl::StartsWith(line, "\xef\xbb\xbf");
  if (changed) line.erase(0, 3);
  if (!absl::StrContains(line, '\xa0')) return changed;
  changed |= absl::StrReplaceAll({{"\xc2\xa0", " "}}, &line) > 0;
  // Latin-1 has it as a single byte, which in UTF-8 never follows ASCII.
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\xa0' && (at == 0 || IsBlank(line[at - 1]))) {
      line[at] = ' ';
      changed = true;
    }
  }
  return changed;
}

bool PadsWithNoBreakSpaces(absl::string_view line) {
  if (absl::StartsWith(line, "\xef\xbb\xbf") || absl::StartsWith(line, "\xa0") ||
      absl::StartsWith(line, "\xc2\xa0"))
    return true;
  const auto holds = [&](absl::string_view pair) { return absl::StrContains(line, pair); };
  return holds(" \xa0") || holds("\t\xa0") || holds(" \xc2\xa0") || holds("\t\xc2\xa0") ||
         holds("\xc2\xa0 ") || holds("\xc2\xa0\xc2\xa0");
}

size_t LogPrefixLength(absl::string_view line) {
  if (line.empty() || IsBlank(line[0])) return 0;
  absl::string_view rest = line;
  if (!TakeLogPrefix(rest)) return 0;
  absl::ConsumePrefix(&rest, ":");
  if (!rest.empty() && !IsBlank(rest[0])) return 0;
  absl::ConsumePrefix(&rest, " ");
  return line.size() - rest.size();
}

}  // namespace profconv::repair
