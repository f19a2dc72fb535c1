#include "converters/formats/gdb/grammar.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/text/gap.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::gdb {
namespace {

bool StartsPlace(absl::string_view text) {
  const absl::string_view word = TakeWord(text);
  return (word == "at" || word == "from") && FirstWord(text) != "=";  // Not a local variable.
}

// Whether `text`, which follows " (", is a list of arguments and no part of a C++ name.
bool StartsArguments(absl::string_view text) {
  if (absl::ConsumePrefix(&text, ")") || absl::ConsumePrefix(&text, "...)"))
    return text.empty() || (IsBlank(text[0]) && StartsPlace(text));
  text = TrimLeft(text);
  const auto in_name = [](char c) {
    return IsLetter(c) || IsDigit(c) || c == '_' || c == '@' || c == '~' || c == '#' || c == '$';
  };
  const size_t size = std::find_if_not(text.begin(), text.end(), in_name) - text.begin();
  return text.empty() || (size > 0 && text.substr(size, 1) == "=");
}

// A string among the arguments may hold ") at ", so the place is sought from the end.
bool TakePlace(absl::string_view arguments, Frame& frame) {
  if (const size_t at = arguments.rfind(") at "); at != arguments.npos) {
    if (ParseSourcePlace(arguments.substr(at + 5), frame)) return true;
    // With a frame filter, a library follows "at".
    if (const absl::string_view path = arguments.substr(at + 5);
        absl::StrContains(path, ".so") && FirstWord(path) == path) {
      frame.binary = path;
      return true;
    }
  }
  const size_t from = arguments.rfind(") from ");
  if (from == arguments.npos || absl::StrContains(arguments.substr(from), '"')) return false;
  frame.binary = arguments.substr(from + 7);
  return true;
}

bool TakeAddress(absl::string_view& text, Frame& frame) {
  absl::string_view rest = text;
  const absl::string_view word = TakeWord(rest);
  const std::optional<uint64_t> address = ParseAddress(word);
  if (!absl::StartsWith(word, "0x") || !address.has_value()) return false;
  frame.address = *address;
  text = rest;
  return true;
}

}  // namespace

std::optional<Thread> ParseThread(absl::string_view line) {
  line = TrimLeft(line);
  if (!absl::ConsumeSuffix(&line, ":")) return std::nullopt;
  if (absl::ConsumePrefix(&line, "TID ") && IsDigits(line))
    return Thread{.tid = std::string(line), .of_eu_stack = true};
  if (!TakeShape(line, "Thread * (") && !TakeShape(line, "Thread *.* (")) return std::nullopt;
  Thread thread;
  const size_t open = line.find('"');
  if (const size_t close = line.rfind('"'); close != open)
    thread.name = std::string(line.substr(open + 1, close - open - 1));
  for (const absl::string_view key : {"process ", "LWP "}) {
    const size_t at = line.substr(0, open).find(key);
    if (at == line.npos) continue;
    const absl::string_view id = line.substr(at + key.size());
    thread.tid = std::string(id.begin(), std::find_if_not(id.begin(), id.end(), IsDigit));
  }
  return thread;
}

std::optional<int64_t> FrameNumber(absl::string_view line) {
  absl::string_view word = TakeWord(line);
  return absl::ConsumePrefix(&word, "#") && !line.empty() ? ParseCount(word) : std::nullopt;
}

std::optional<FrameLine> ParseFrame(absl::string_view line) {
  if (!FrameNumber(line).has_value()) return std::nullopt;
  TakeWord(line);
  FrameLine parsed;
  if (TakeAddress(line, parsed.frame) && TakeWord(line) != "in") return std::nullopt;
  line = TrimLeft(line);
  if (line == "<signal handler called>" || line == "<function called from gdb>")
    return FrameLine{.frame = {.name = line}, .closed = true, .placed = true};
  size_t open = line.find(" (");
  while (open != line.npos && !StartsArguments(line.substr(open + 2)))
    open = line.find(" (", open + 1);
  if (open == line.npos) return std::nullopt;
  if (line.substr(0, open) != "??" && line.substr(0, open) != "???")
    parsed.frame.name = line.substr(0, open);
  parsed.placed = TakePlace(line.substr(open), parsed.frame);
  parsed.closed = parsed.placed || line.back() == ')';
  return parsed;
}

std::optional<FrameLine> ParseEuStackFrame(absl::string_view line) {
  FrameLine parsed{.closed = true, .placed = true};
  TakeWord(line);
  if (!TakeAddress(line, parsed.frame)) return std::nullopt;
  if (absl::StartsWith(line, " - 1 ") || line == " - 1") line.remove_prefix(4);  // With -a.
  if (const size_t dash = line.rfind(" - "); dash != line.npos) {
    parsed.frame.binary = line.substr(dash + 3);
    line = line.substr(0, dash);
  }
  parsed.frame.name = Trim(line);
  return parsed;
}

bool CompletesFrame(absl::string_view so_far, absl::string_view next) {
  if (FrameNumber(next).has_value() || ParseThread(next).has_value() || IsBoundary(next))
    return false;
  const std::optional<FrameLine> frame = ParseFrame(so_far);
  return !frame.has_value() || !frame->closed || (!frame->placed && StartsPlace(next));
}

}  // namespace profconv::gdb
