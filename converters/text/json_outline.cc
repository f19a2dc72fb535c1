#include "converters/text/json_outline.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "converters/base/limits.h"

namespace profconv::json {
namespace {

using Shape = Outline::Shape;

class OutlineScanner {
 public:
  explicit OutlineScanner(absl::string_view text) : text_(text) {}

  Outline Run() && {
    outline_.shape = Scan();
    outline_.text = text_.substr(0, at_);
    return std::move(outline_);
  }

 private:
  enum class Next { kValue, kKey, kColon, kComma };

  Shape Scan() {
    if (!SkipBlanks() || (text_[at_] != '{' && text_[at_] != '[')) return Shape::kMalformed;
    do {
      if (!SkipBlanks()) return Shape::kOpen;
      if (!TakeToken()) return at_ == text_.size() ? Shape::kOpen : Shape::kMalformed;
      if (closers_.size() > kMaxJsonNesting) return Shape::kTooDeep;
    } while (!closers_.empty());
    return SkipBlanks() ? Shape::kFollowed : Shape::kWhole;
  }

  bool TakeToken() {
    const bool may_close = std::exchange(just_opened_, false) || next_ == Next::kComma;
    if (may_close && Take(closers_.back())) {
      closers_.pop_back();
      next_ = Next::kComma;
      return true;
    }
    switch (next_) {
      case Next::kValue:
        return TakeValue();
      case Next::kKey:
        next_ = Next::kColon;
        return TakeKey();
      case Next::kColon:
        next_ = Next::kValue;
        return Take(':');
      case Next::kComma:
        next_ = closers_.back() == '}' ? Next::kKey : Next::kValue;
        return Take(',');
    }
    return false;
  }

  bool TakeValue() {
    const bool object = Take('{');
    if (object || Take('[')) {
      closers_ += object ? '}' : ']';
      next_ = object ? Next::kKey : Next::kValue;
      just_opened_ = true;
      return true;
    }
    next_ = Next::kComma;
    return text_[at_] == '"' ? TakeString() : TakeAtom();
  }

  bool TakeKey() {
    const size_t start = at_ + 1;
    if (!TakeString()) return false;
    if (closers_.size() == 1) outline_.keys.push_back(text_.substr(start, at_ - 1 - start));
    return true;
  }

  bool TakeString() {
    if (!Take('"')) return false;
    for (bool escaped = false; at_ < text_.size(); ++at_) {
      if (static_cast<unsigned char>(text_[at_]) < ' ') return false;
      if (!escaped && Take('"')) return true;
      escaped = !escaped && text_[at_] == '\\';
    }
    return false;
  }

  // Accepts a literal that ends the buffer: it may be truncated.
  bool TakeAtom() {
    const size_t end = std::min(text_.find_first_of(",]} \t\r\n", at_), text_.size());
    const absl::string_view atom = text_.substr(at_, end - at_);
    const bool number = !atom.empty() && absl::ascii_isdigit(atom.back()) &&
                        atom.find_first_not_of("0123456789+-.eE") == atom.npos;
    if (end < text_.size() && !number && atom != "true" && atom != "false" && atom != "null") {
      return false;
    }
    at_ = end;
    return true;
  }

  bool Take(char wanted) {
    if (text_[at_] != wanted) return false;
    ++at_;
    return true;
  }

  // False at the end of the text.
  bool SkipBlanks() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return at_ < text_.size();
  }

  absl::string_view text_;
  size_t at_ = 0;
  std::string closers_;  // Of the arrays and objects that are open.
  Next next_ = Next::kValue;
  bool just_opened_ = false;
  Outline outline_;
};

}  // namespace

bool Outline::Has(absl::string_view key) const {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

Outline OutlineOf(absl::string_view text) { return OutlineScanner(text).Run(); }

}  // namespace profconv::json
