#include "converters/formats/callgrind/parser.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/base/escape.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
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

absl::Status AddUp(const std::vector<int64_t>& costs, std::vector<int64_t>& sums) {
  sums.resize(costs.size());
  for (size_t event = 0; event < costs.size(); ++event) {
    if (__builtin_add_overflow(sums[event], costs[event], &sums[event]))
      return InputError("the costs do not fit in 64 bits");
  }
  return absl::OkStatus();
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

absl::Status Parser::Parse(absl::string_view line, Kind kind) {
  if (kind == Kind::kCost) return AddCosts(line);
  const size_t mark = line.find_first_of(":=");
  const absl::string_view key = line.substr(0, mark);
  const absl::string_view value = TrimLeft(line.substr(mark + 1));
  if (kind == Kind::kSpecification) return ParseSpecification(key, value);
  if (file_.header.size() < kMaxHeaderLines) file_.header.emplace_back(line);
  return ParseHeader(key, value);
}

absl::StatusOr<File> Parser::Finish() && {
  RETURN_IF_ERROR(ClosePart());
  return std::move(file_);
}

Parser::Name Parser::Intern(absl::string_view text) {
  if (text.empty()) return {};
  return *interned_.lazy_emplace(
      text, [&](const auto& construct) { construct(file_.strings->emplace_back(text)); });
}

absl::Status Parser::Resolve(absl::string_view text, Names& names, Name& name) {
  absl::string_view rest = text;
  if (!TakeShape(rest, "(*)")) {
    name = Intern(text);
    return absl::OkStatus();
  }
  const int64_t number = ParseCount(text.substr(1, text.size() - rest.size() - 2)).value_or(-1);
  if (!rest.empty()) names[number] = Intern(TrimLeft(rest));
  const auto known = names.find(number);
  if (known == names.end())
    return InputError(absl::StrCat("no earlier line gives the name of ", Quoted(text)));
  name = known->second;
  return absl::OkStatus();
}

absl::Status Parser::ParseHeader(absl::string_view key, absl::string_view value) {
  if (key == "creator") file_.creator = std::string(value);
  if (key == "cmd") file_.command = std::string(value);
  if (key == "pid") file_.pid = std::string(value);
  if (key == "part") return ClosePart();
  if (key == "summary" || key == "totals") {
    RETURN_IF_ERROR(ParseCosts(value));
    part_totals_ = costs_;
  }
  if (key != "events" && key != "positions") return absl::OkStatus();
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
    in_call_ = true;
    callee_object_.reset();
    return callee_.has_value() ? absl::OkStatus() : InputError("a call has no `cfn=` before it");
  }
  if (key == "ob") return Resolve(value, objects_, object_);
  if (key == "cob") return Resolve(value, objects_, callee_object_.emplace());
  if (key == "fl") return Resolve(value, files_, source_);
  Name name;
  RETURN_IF_ERROR(Resolve(value, absl::EndsWith(key, "fn") ? names_ : files_, name));
  if (key == "cfn") callee_ = FunctionOf(callee_object_.value_or(object_), name);
  if (key == "fn") {
    function_ = FunctionOf(object_, name);
    Name& source = file_.functions[*function_].file;
    if (source.empty()) source = source_;
    in_call_ = false;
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
  if (!std::exchange(in_call_, false)) return AddUp(costs_, file_.functions[*function_].self);
  const auto [it, added] = calls_.try_emplace({*function_, *callee_}, file_.calls.size());
  if (added) file_.calls.push_back({*function_, *callee_, std::vector<double>(costs_.size())});
  for (size_t event = 0; event < costs_.size(); ++event)
    file_.calls[it->second].cost[event] += static_cast<double>(std::max<int64_t>(costs_[event], 0));
  return absl::OkStatus();
}

absl::Status Parser::ClosePart() {
  return part_totals_.empty() ? absl::OkStatus()
                              : AddUp(std::exchange(part_totals_, {}), file_.totals);
}

// Writers disagree on which file a call names, so the file is no part of a function's identity.
uint32_t Parser::FunctionOf(Name object, Name name) {
  std::vector<File::Function>& functions = file_.functions;
  const auto [it, added] = functions_.try_emplace({object.data(), name.data()}, functions.size());
  if (added) functions.push_back({name, object, "", std::vector<int64_t>(file_.events.size())});
  return it->second;
}

}  // namespace profconv::callgrind
