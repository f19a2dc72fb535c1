#include "converters/text/repair/paste_repair.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "converters/base/escape.h"
#include "converters/base/limits.h"
#include "converters/io/compression.h"
#include "converters/text/repair/stages.h"
#include "converters/text/words.h"

namespace profconv {
namespace {

// A cheap test that nearly all clean lines fail. The loop has no branch, so it is vectorised.
bool MayHoldDamage(absl::string_view line) {
  uint8_t found = 0;
  for (const char c : line) {
    found |= static_cast<uint8_t>(c == '\x1b') | static_cast<uint8_t>(c == '&') |
             static_cast<uint8_t>(c == '<') | static_cast<uint8_t>(c == '`') |
             static_cast<uint8_t>(c == '\xa0') | static_cast<uint8_t>(c == '\xef');
  }
  return found != 0;
}

bool HoldsDamage(absl::string_view line) {
  if (!MayHoldDamage(line)) return false;
  thread_local std::string copy;
  copy.assign(line.data(), line.size());
  return repair::RemoveColour(copy) || repair::RemoveMarkup(copy) || repair::RestoreSpaces(copy);
}

}  // namespace

bool StartNeedsRepair(absl::string_view line) {
  return repair::QuoteLength(line) > 0 || repair::LogPrefixLength(line) > 0 ||
         repair::ProvesQuotedPrintable(line);
}

bool NeedsRepair(absl::string_view line) { return StartNeedsRepair(line) || HoldsDamage(line); }

std::string EscapeForText(absl::string_view name) {
  std::string text = OneLine(name);
  // It may come to stand at the start of a file.
  if (LooksPacked(text) || absl::StartsWith(text, "\xff\xfe") || absl::StartsWith(text, "\xfe\xff"))
    text.replace(0, 1, absl::StrCat("\\x", absl::Hex(static_cast<uint8_t>(text[0]))));
  if (absl::StrContains(text, '=') && repair::ProvesQuotedPrintable(" " + text))
    absl::StrReplaceAll({{"=", R"(\x3d)"}}, &text);
  if (!HoldsDamage(text)) return text;
  return absl::StrReplaceAll(text, {{"&", R"(\x26)"},
                                    {"<", R"(\x3c)"},
                                    {"`", R"(\x60)"},
                                    {"\xc2\xa0", R"(\xc2\xa0)"},
                                    {" \xa0", R"( \xa0)"},
                                    {"\xef\xbb\xbf", R"(\xef\xbb\xbf)"}});
}

void PasteRepair::Feed(absl::string_view line, int64_t number) {
  if (!unfinished_) {
    text_.clear();
    number_ = number;
  }
  quoted_printable_ =
      quoted_printable_ ? repair::FitsQuotedPrintable(line) : repair::ProvesQuotedPrintable(line);
  if (quoted_printable_) {
    if (absl::StrContains(line, '=')) Note("decoded quoted-printable");
    unfinished_ = repair::DecodeQuotedPrintable(line, text_) && text_.size() < kMaxLineBytes;
    if (unfinished_) return;
  } else {
    text_.append(line.data(), line.size());
  }
  unfinished_ = true;
  Flush();
}

void PasteRepair::Flush() {
  if (!unfinished_) return;
  unfinished_ = false;
  if (MayHoldDamage(text_)) {
    if (repair::RemoveColour(text_)) Note("removed terminal colours");
    if (repair::RemoveMarkup(text_)) Note("removed HTML or Markdown");
    if (repair::RestoreSpaces(text_)) Note("replaced no-break spaces or a byte order mark");
  }
  position_ = repair::LogPrefixLength(text_);
  if (position_ > 0) Note("removed a log's timestamps");
  flattened_ = !absl::StrContains(text_, '\n') &&
               repair::IsFlattened(absl::string_view(text_).substr(position_));
  if (flattened_) Note("split a text that was flattened to one line");
}

bool PasteRepair::Next(std::string& line) {
  if (position_ == std::string::npos) return false;
  const absl::string_view rest = absl::string_view(text_).substr(position_);
  absl::string_view next =
      rest.substr(0, flattened_ ? repair::FlattenedLineLength(rest) : rest.find('\n'));
  position_ = next.size() == rest.size() ? std::string::npos
                                         : position_ + next.size() + (flattened_ ? 0 : 1);
  if (const size_t quote = repair::QuoteLength(next); quote > 0) {
    Note("removed mail quoting");
    next.remove_prefix(quote);
    next.remove_prefix(repair::LogPrefixLength(next));
  }
  next = TrimRight(next);
  line.assign(next.data(), next.size());
  return true;
}

void PasteRepair::Note(absl::string_view what) {
  diagnostics_.Report(Code::kRepaired, what, number_);
}

}  // namespace profconv
