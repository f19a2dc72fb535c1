#include "converters/model/short_name.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace profconv {
namespace {

constexpr absl::string_view kCutMark = "…";

bool IsPartOfIdentifier(char c) {
  return absl::ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

// The length of "operator<<", "operator()" or the like at `at`, or 0.
size_t OperatorLength(absl::string_view name, size_t at) {
  constexpr absl::string_view kWord = "operator";
  if (name[at] != 'o' || (at > 0 && IsPartOfIdentifier(name[at - 1]))) return 0;
  absl::string_view rest = name.substr(at);
  if (!absl::ConsumePrefix(&rest, kWord)) return 0;
  if (absl::StartsWith(rest, "()")) return kWord.size() + 2;
  constexpr absl::string_view kWithAngles[] = {"<=>", "<<=", ">>=", "->*", "<<",
                                               ">>",  "<=",  ">=",  "->",  "<"};
  for (const absl::string_view sign : kWithAngles) {
    if (absl::StartsWith(rest, sign)) return kWord.size() + sign.size();
  }
  const size_t signs = std::min(rest.find_first_not_of("+-*/%^&|~!=,>"), rest.size());
  return signs > 0 ? kWord.size() + signs : 0;
}

// The position after the bracket that closes the one at `open`. A name that was cut has none.
size_t EndOfBrackets(absl::string_view name, size_t open) {
  int parentheses = 0;
  int angles = 0;  // Not counted inside parentheses, where they may be comparisons.
  for (size_t at = open; at < name.size(); ++at) {
    if (const size_t length = OperatorLength(name, at); length > 0) {
      at += length - 1;
    } else if (name[at] == '(' || name[at] == ')') {
      parentheses += name[at] == '(' ? 1 : -1;
    } else if (parentheses == 0 && (name[at] == '<' || (name[at] == '>' && name[at - 1] != '-'))) {
      angles += name[at] == '<' ? 1 : -1;
    }
    if (parentheses <= 0 && angles <= 0) return at + 1;
  }
  return name.size();
}

// The position after any " const", " &&" and the like at `at`.
size_t EndOfQualifiers(absl::string_view name, size_t at) {
  for (const absl::string_view word : {" const", " volatile", " &&", " &", " noexcept"}) {
    const size_t end = at + word.size();
    if (absl::StartsWith(name.substr(at), word) &&
        (end == name.size() || !IsPartOfIdentifier(name[end])))
      at = end;
  }
  return at;
}

// Copies a name from left to right, and passes over the lists of arguments and parameters.
class NameShortener {
 public:
  NameShortener(absl::string_view name, absl::string_view filler) : name_(name), filler_(filler) {}

  std::string Run() && {
    while (at_ < name_.size()) {
      const char c = name_[at_];
      if (const size_t length = OperatorLength(name_, at_); length > 0) {
        CopyOperator(length);
      } else if ((c == '<' || c == '(') && after_name_) {
        DropList();
      } else {
        CopyCharacter(c);
      }
    }
    return short_.substr(return_type_end_);
  }

 private:
  void CopyOperator(size_t length) {
    absl::StrAppend(&short_, name_.substr(at_, length));
    at_ += length;
    if (absl::StartsWith(name_.substr(at_), " <")) ++at_;  // As in "operator<< <char>".
    after_name_ = true;
  }

  void CopyCharacter(char c) {
    if (c == '(' || c == '<' || c == '[' || c == '{') ++depth_;
    if (c == ')' || c == '>' || c == ']' || c == '}') --depth_;
    // These blanks are inside a name: "operator new", "non-virtual thunk to f", "vtable for T".
    const auto follows = [&](absl::string_view word) { return absl::EndsWith(short_, word); };
    if (c == ' ' && (follows("operator") || follows(" to") || follows(" for"))) in_function_ = true;
    short_ += c;
    if (c == ' ' && depth_ == 0 && !in_function_) last_word_ = short_.size();
    after_name_ = IsPartOfIdentifier(c) || c == ']';
    ++at_;
  }

  void DropList() {
    const bool parameters = name_[at_] == '(';
    const size_t end = EndOfBrackets(name_, at_);
    if (!filler_.empty()) {
      absl::StrAppend(&short_, parameters ? "(" : "<", end - at_ > 2 ? filler_ : "",
                      parameters ? ")" : ">");
    }
    // Only a function template is printed with its return type.
    if (!parameters && !in_function_) return_type_end_ = last_word_;
    in_function_ |= parameters;
    at_ = parameters ? EndOfQualifiers(name_, end) : end;
  }

  const absl::string_view name_;
  const absl::string_view filler_;
  std::string short_;
  size_t at_ = 0;
  int depth_ = 0;             // Of the brackets that are copied.
  bool after_name_ = false;   // A bracket here opens a list, and is no part of a name.
  bool in_function_ = false;  // A return type cannot end here or later.
  size_t last_word_ = 0;      // Where the word that is being copied starts in `short_`.
  size_t return_type_end_ = 0;
};

bool StartsCharacter(char byte) { return (byte & 0xc0) != 0x80; }

// The first `count` characters of `text`.
absl::string_view FirstCharacters(absl::string_view text, size_t count) {
  size_t end = 0;
  for (size_t seen = 0; end < text.size(); ++end) {
    if (StartsCharacter(text[end]) && seen++ == count) break;
  }
  return text.substr(0, end);
}

// Whether a scope ends before `at`: with "::", or with the dot or slash of Go, Java and Python.
// Dots do not count in a C++ name, or before the suffix of a clone such as "f.constprop.0".
bool FollowsScope(absl::string_view name, size_t at, bool has_colons) {
  const absl::string_view rest = name.substr(at);
  if (absl::StartsWith(rest, "{lambda") || absl::StartsWith(rest, "{{closure") ||
      absl::StartsWith(rest, "operator()"))
    return false;
  if (has_colons) return absl::EndsWith(name.substr(0, at), "::");
  const auto is_clone = [&](absl::string_view word) { return absl::StartsWith(rest, word); };
  constexpr absl::string_view kClones[] = {"constprop", "isra", "part.", "cold", "lto_priv"};
  return (name[at - 1] == '.' || name[at - 1] == '/') && !absl::ascii_isdigit(rest[0]) &&
         std::none_of(std::begin(kClones), std::end(kClones), is_clone);
}

}  // namespace

std::string ShortName(absl::string_view name, absl::string_view filler) {
  return NameShortener(name, filler).Run();
}

size_t CountCharacters(absl::string_view text) {
  return std::count_if(text.begin(), text.end(), StartsCharacter);
}

std::string CutName(absl::string_view name, size_t room) {
  size_t left = CountCharacters(name);
  if (left <= room) return std::string(name);
  if (room < 2) return "";
  // What follows a blank is a remark, such as a source file, and has no scopes.
  const size_t remark = std::min({name.find(" ("), name.find(" /"), name.size()});
  const bool has_colons = absl::StrContains(name, "::");
  absl::string_view own_name = name;
  for (size_t at = 1; at < remark; ++at) {
    if (StartsCharacter(name[at - 1])) --left;
    if (!FollowsScope(name, at, has_colons)) continue;
    own_name = name.substr(at);
    if (left < room) return absl::StrCat(kCutMark, own_name);
  }
  if (CountCharacters(own_name) <= room) return std::string(own_name);
  return absl::StrCat(FirstCharacters(own_name, room - 1), kCutMark);
}

std::string FitName(absl::string_view name, size_t room) {
  if (CountCharacters(name) <= room) return std::string(name);
  std::string with_marks = ShortName(name, kCutMark);
  return CountCharacters(with_marks) <= room ? with_marks : CutName(ShortName(name), room);
}

}  // namespace profconv
