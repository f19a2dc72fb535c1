#include "converters/formats/firefox/location.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/text/numbers.h"

namespace profconv::firefox {
namespace {

constexpr absl::string_view kInBinary = " (in ";

// Takes `lead` and a number off the end of `text`, if it ends so.
std::optional<int64_t> TakeLastNumber(absl::string_view& text, absl::string_view lead) {
  const size_t digits = text.find_last_not_of("0123456789") + 1;
  const std::optional<int64_t> number = ParseCount(text.substr(digits));
  if (!number.has_value() || !absl::EndsWith(text.substr(0, digits), lead)) return std::nullopt;
  text = text.substr(0, digits - lead.size());
  return number;
}

// "name (in binary)", then maybe " + 12" or " (file:3)".
std::optional<Frame> ParseNative(absl::string_view text) {
  const size_t in = text.rfind(kInBinary);
  const size_t close = text.find(')', in);
  if (close == text.npos) return std::nullopt;
  Frame frame = {.name = text.substr(0, in),
                 .binary = text.substr(in + kInBinary.size(), close - in - kInBinary.size())};
  absl::string_view rest = text.substr(close + 1);
  if (absl::ConsumePrefix(&rest, " (") && absl::ConsumeSuffix(&rest, ")")) {
    frame.line = TakeLastNumber(rest, ":").value_or(0);
    frame.file = rest;
    frame.marks = ir::FILE_OF_LINE;
    return frame;
  }
  TakeLastNumber(rest, " + ");
  return rest.empty() ? std::optional(frame) : std::nullopt;
}

// "name (url:line:column)[index]" or "url:line:column[index]". Column and index may be missing.
std::optional<Frame> ParseScript(absl::string_view text, std::string& storage) {
  if (absl::ConsumeSuffix(&text, "]") && !TakeLastNumber(text, "[").has_value())
    return std::nullopt;
  const bool has_name = absl::ConsumeSuffix(&text, ")");
  const std::optional<int64_t> last = TakeLastNumber(text, ":");
  if (!last.has_value()) return std::nullopt;
  Frame frame = {.line = TakeLastNumber(text, ":").value_or(*last)};
  frame.start_line = frame.line;
  const size_t open = has_name ? text.rfind(" (") : text.npos;
  if (open != text.npos) {
    frame.name = text.substr(0, open);
    frame.file = text.substr(open + 2);
  } else if (!has_name && absl::StrContains(text, ":/")) {
    frame.file = text;
  } else {
    return std::nullopt;
  }
  // A script that another loaded is "loader.js -> script.js".
  if (const size_t arrow = frame.file.rfind(" -> "); arrow != text.npos)
    frame.file.remove_prefix(arrow + 4);
  if (frame.name.empty()) frame.name = storage = absl::StrCat("(root scope) ", frame.file);
  return frame;
}

}  // namespace

std::optional<uint64_t> AddressIn(absl::string_view name) {
  return absl::StartsWith(name, "0x") ? ParseAddress(name) : std::nullopt;
}

Frame ParseLocation(absl::string_view location, std::string& storage) {
  if (absl::StartsWith(location, "0x")) return {.name = location};
  if (const std::optional<Frame> frame = ParseNative(location)) return *frame;
  return ParseScript(location, storage).value_or(Frame{.name = location});
}

}  // namespace profconv::firefox
