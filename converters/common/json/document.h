// A JSON document, parsed by simdjson. Nothing else includes simdjson's header, which is slow to
// compile.

#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/io/input.h"
#include "converters/text/numbers.h"

namespace profconv::json {

// A part of a document, which must outlive it. One that is absent has no members and no type, so
// a path such as root["a"]["b"].String() needs one check, at its end.
class Value {
 public:
  Value() = default;

  // False for null too, which some programs write in place of leaving a member out.
  bool present() const { return present_; }
  // Of equal keys the last counts, as in JavaScript.
  Value operator[](absl::string_view key) const;

  std::optional<absl::string_view> String() const;
  // 3.0 is one too.
  std::optional<int64_t> Integer() const;
  // Rounded to nine decimals. The error of binary fractions, as in 0.30000000000000004, does not
  // count as `rounded`.
  std::optional<Decimal> Number() const;

  // Visits the items of an array up to the first error, to which it adds the path: an error
  // ".b is missing" from the third item of `name` becomes "name[2].b is missing".
  absl::Status ForEach(absl::string_view name,
                       absl::FunctionRef<absl::Status(const Value&)> visit) const;

 private:
  friend struct ValueAccess;

  std::array<uintptr_t, 2> element_ = {};  // The bytes of a simdjson::dom::element.
  bool present_ = false;
};

class Document {
 public:
  // Reads all the rest of `input`.
  static absl::StatusOr<Document> Parse(Input& input, MemoryBudget& memory);

  Document(Document&&) noexcept;
  ~Document();

  Value root() const;

 private:
  struct Tape;

  Document();

  std::unique_ptr<Tape> tape_;
};

// A number in billionths of its unit, with room for sums and differences.
inline __int128_t Billionths(const Decimal& number) {
  return static_cast<__int128_t>(number.whole) * kBillion + number.billionths;
}

}  // namespace profconv::json
