// Writes JSON as it goes, and puts in the commas and colons.
//
//   json::Writer json(out);
//   json.BeginObject().Key("name").String("main").Key("lines").BeginArray().Number(3).End().End();

#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "converters/base/escape.h"
#include "converters/io/output.h"

namespace profconv::json {

class Writer {
 public:
  explicit Writer(Output& out) : out_(out) {}

  // False once the output has failed, so that a long loop can stop.
  bool ok() const { return out_.ok(); }

  Writer& BeginObject() { return Begin("{", '}'); }
  Writer& BeginArray() { return Begin("[", ']'); }
  // Ends the innermost object or array.
  Writer& End() {
    out_.Write(std::exchange(space_, {}), absl::string_view(&closers_.back(), 1));
    closers_.pop_back();
    needs_comma_ = true;
    return *this;
  }

  Writer& Key(absl::string_view key) {
    String(key);
    out_.Write(":");
    needs_comma_ = false;
    return *this;
  }

  // Bytes that are not UTF-8 are escaped.
  Writer& String(absl::string_view text) { return Raw(JsonString(text)); }
  Writer& Number(int64_t number) { return Raw(absl::AlphaNum(number).Piece()); }
  Writer& Null() { return Raw("null"); }
  // Text that is JSON already: a formatted number, or values between commas.
  Writer& Raw(absl::string_view json) {
    out_.Write(needs_comma_ ? "," : "", std::exchange(space_, {}), json);
    needs_comma_ = true;
    return *this;
  }

  // Puts white space before whatever is written next, after its comma. `space` must last till then.
  Writer& Space(absl::string_view space) {
    space_ = space;
    return *this;
  }

 private:
  Writer& Begin(absl::string_view opener, char closer) {
    Raw(opener);
    closers_ += closer;
    needs_comma_ = false;
    return *this;
  }

  Output& out_;
  std::string closers_;  // Of the objects and arrays that are open.
  absl::string_view space_;
  bool needs_comma_ = false;
};

// What `write` writes with a Writer, as a string.
template <typename Write>
std::string ToString(const Write& write) {
  std::string text;
  const std::unique_ptr<Sink> sink = StringSink(text);
  Output out(*sink);
  Writer json(out);
  write(json);
  out.Flush().IgnoreError();
  return text;
}

}  // namespace profconv::json
