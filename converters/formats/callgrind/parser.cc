#include "converters/formats/callgrind/parser.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/base/escape.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/formats/callgrind/own_files.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::callgrind {
namespace {

constexpr size_t kMaxHeaderLines = 256;
constexpr size_t kLongestKey = 9;

bool IsOneOf(absl::string_view key, std::initializer_list<absl::string_view> keys) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

// Xdebug's costs in memory may be negative.
std::optional<int64_t> ParseCost(absl::string_view word) {
  const bool negative = absl::ConsumePrefix(&word, "-");
  std::optional<int64_t> cost = word == "." ? 0 : ParseCount(word);
  if (absl::StartsWith(word, "0x")) {
    const std::optional<uint64_t> number = ParseAddress(word);
    if (number.has_value() && *number <= INT64_MAX) cost = *number;
  }
  return cost.has_value() && negative ? -*cost : cost;
}

}  // namespace

Kind KindOf(absl::string_view line) {
  if (line.empty()) return Kind::kNone;
  if (!IsLetter(line[0])) {
    const bool starts = IsDigit(line[0]) || line[0] == '*' ||
                        (line.size() > 1 && (line[0] == '+' || line[0] == '-') && IsDigit(line[1]));
    const auto fits = [](char c) {
      return IsHexDigit(c) || absl::StrContains(" \t+-*.xABCDEF", c);
    };
    return starts && std::all_of(line.begin(), line.end(), fits) ? Kind::kCost : Kind::kNone;
  }
  const size_t mark = line.substr(0, kLongestKey + 1).find_first_of(":=");
  if (mark == line.npos) return Kind::kNone;
  const absl::string_view key = line.substr(0, mark);
  if (line[mark] == '=') {
    return IsOneOf(key, {"fn", "cfn", "calls", "fl", "fi", "fe", "cfi", "cfl", "ob", "cob", "jump",
                         "jcnd", "jfi", "jfn", "frfn"})
               ? Kind::kSpecification
               : Kind::kNone;
  }
  return IsOneOf(key, {"version", "creator", "pid", "thread", "cmd", "part", "desc", "event",
                       "events", "positions", "summary", "totals"})
             ? Kind::kHeader
             : Kind::kNone;
}

bool File::IsFromXdebug() const { return absl::StartsWith(creator, "xdebug"); }

absl::Status Parser::Parse(absl::string_view line, Kind kind, int64_t number) {
  if (kind == Kind::kCost) return AddCosts(line);
  const size_t mark = line.find_first_of(":=");
  const absl::string_view key = line.substr(0, mark);
  const absl::string_view value = TrimLeft(line.substr(mark + 1));
  if (kind == Kind::kSpecification) return ParseSpecification(key, value);
  if (file_.header.size() < kMaxHeaderLines) file_.header.emplace_back(line);
  return ParseHeader(key, value, number);
}

bool Parser::lacks_last_line() const {
  if (file_.IsFromXdebug() || (is_from_cachegrind_ && file_.creator.empty()))
    return !has_summary_line_;
  return !has_totals_line_ && (absl::StartsWith(file_.creator, "callgrind-") ||
                               file_.creator == "Haiku profile" || file_.creator == kOwnCreator);
}

absl::StatusOr<File> Parser::Finish() && {
  RETURN_IF_ERROR(ClosePart());
  ASSIGN_OR_RETURN(file_.graph, std::move(graph_).Finish(file_.events.size(), calls_name_objects_));
  return std::move(file_);
}

absl::Status Parser::Resolve(absl::string_view text, Names& names, bool is_callee, Name& name) {
  absl::string_view rest = text;
  if (!TakeShape(rest, "(*)")) {
    name = graph_.Intern(text);
    return absl::OkStatus();
  }
  const int64_t number = ParseCount(text.substr(1, text.size() - rest.size() - 2)).value_or(-1);
  if (!rest.empty()) names[number] = graph_.Intern(TrimLeft(rest));
  const auto known = names.find(number);
  // yappi calls a function by a number that it never names.
  if (known == names.end() && !is_callee)
    return InputError(absl::StrCat("no earlier line gives the name of ", Quoted(text)));
  name = known != names.end() ? known->second : graph_.Intern("???");
  return absl::OkStatus();
}

absl::Status Parser::ParseHeader(absl::string_view key, absl::string_view value, int64_t number) {
  if (key == "creator") file_.creator = std::string(value);
  if (key == "cmd") file_.command = std::string(value);
  if (key == "pid") file_.pid = std::string(value);
  if (key == "desc") is_from_cachegrind_ |= absl::StartsWith(value, "I1 cache:");
  if (key == "part") return ClosePart();
  if (key == "events" || key == "positions") return ParseColumns(key, value);
  if (key == "event" && file_.long_names.size() < kMaxEvents) {
    const absl::string_view event = TakeWord(value);
    if (TakeWord(value) == ":") file_.long_names[std::string(event)] = std::string(TrimLeft(value));
  }
  if (key != "summary" && key != "totals") return absl::OkStatus();
  (key == "summary" ? has_summary_line_ : has_totals_line_) = true;
  // Xdebug's summary is no sum: it is the time since PHP started, and the peak of its memory.
  if (file_.IsFromXdebug()) return absl::OkStatus();
  RETURN_IF_ERROR(ParseCosts(value));
  part_totals_ = costs_;
  file_.totals_line = number;
  return absl::OkStatus();
}

absl::Status Parser::ParseColumns(absl::string_view key, absl::string_view value) {
  std::vector<std::string> words = absl::StrSplit(value, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  if (words.empty() || words.size() > kMaxEvents)
    return InputError(absl::StrCat("there must be 1 to ", kMaxEvents, " ", key));
  if (key == "positions") {
    positions_ = words.size();
  } else if (file_.events.empty()) {
    file_.events = std::move(words);
  } else if (file_.events != words) {
    return InputError("the parts of the file have different events");
  }
  return absl::OkStatus();
}

absl::Status Parser::ParseSpecification(absl::string_view key, absl::string_view value) {
  if (file_.events.empty()) return InputError("no `events:` line comes before this one");
  if (key == "jump" || key == "jcnd") return absl::OkStatus();  // Their next line has no costs.
  if (key == "calls") {
    if (!callee_name_.has_value()) return InputError("a call has no `cfn=` before it");
    const Name object = std::exchange(callee_object_, std::nullopt).value_or(object_);
    const Name file = std::exchange(callee_file_, std::nullopt).value_or(line_file_);
    callee_ = graph_.Refer(object, file, *callee_name_);
    return absl::OkStatus();
  }
  Names& names = absl::EndsWith(key, "ob") ? objects_ : absl::EndsWith(key, "fn") ? names_ : files_;
  Name name;
  RETURN_IF_ERROR(Resolve(value, names, key[0] == 'c' && file_.creator == "yappi", name));
  if (key == "ob") {
    object_ = name;
  } else if (key == "fl") {
    function_file_ = line_file_ = name;
  } else if (key == "fi" || key == "fe") {
    line_file_ = name;
  } else if (key == "fn") {
    function_ = graph_.Define(object_, function_file_, name);
    line_file_ = function_file_;
    callee_.reset();
  } else if (key == "cob") {
    callee_object_ = name;
    calls_name_objects_ = true;
  } else if (key == "cfi" || key == "cfl") {
    callee_file_ = name;
  } else if (key == "cfn") {
    callee_name_ = name;
  }
  return absl::OkStatus();
}

absl::Status Parser::ParseCosts(absl::string_view text) {
  costs_.assign(file_.events.size(), 0);
  for (size_t event = 0; !text.empty(); ++event) {
    const absl::string_view word = TakeWord(text);
    const std::optional<int64_t> cost = ParseCost(word);
    if (!cost.has_value())
      return InputError(absl::StrCat(Quoted(word), " is no cost that fits in 64 bits"));
    if (event == costs_.size()) return InputError("there are more costs than `events:` has named");
    costs_[event] = *cost;
  }
  return absl::OkStatus();
}

absl::Status Parser::AddCosts(absl::string_view line) {
  if (!function_.has_value()) return InputError("costs come before the first `fn=`");
  for (size_t i = 0; i < positions_; ++i) TakeWord(line);
  RETURN_IF_ERROR(ParseCosts(line));
  if (!callee_.has_value()) return graph_.AddSelf(*function_, costs_);
  graph_.AddCall(*function_, *callee_, costs_);
  callee_.reset();
  return absl::OkStatus();
}

absl::Status Parser::ClosePart() {
  has_summary_line_ = has_totals_line_ = false;
  return AddUp(std::exchange(part_totals_, {}), file_.totals);
}

}  // namespace profconv::callgrind
