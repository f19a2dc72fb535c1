// A part of a JSON text, parsed by simdjson. stream.h cuts a text into such parts.
// Only common/json/ includes simdjson's header, which is slow to compile.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "converters/base/limits.h"
#include "converters/io/input.h"
#include "converters/text/numbers.h"

namespace profconv::json {

// Times are kept within 146 years of 0, so that any two can be added or subtracted.
inline constexpr int64_t kMaxNanoseconds = INT64_MAX / 2;
inline constexpr int64_t kMicrosecond = 1000;
inline constexpr int64_t kMillisecond = 1'000'000;

// A part of a document. The document must outlive the value. An absent value has no members and no
// type, so a path such as root["a"]["b"].String() needs one check, at its end.
class Value {
 public:
  Value() = default;

  // False for null too, which some programs write in place of leaving a member out.
  bool present() const { return kind_ != Kind::kAbsent; }
  // Of equal keys the last counts, as in JavaScript.
  Value operator[](absl::string_view key) const { return Members(key)[0]; }
  // Several different members in one pass: const auto [name, line] = frame.Members("name", "line");
  template <typename... Keys>
  std::array<Value, sizeof...(Keys)> Members(const Keys&... keys) const {
    std::array<Value, sizeof...(Keys)> found;
    Find({Key(keys)...}, found.data());
    return found;
  }
  // An item of an array. It takes time in proportion to `index`, so it is for short rows.
  Value At(size_t index) const;
  // The items of an array. Any other value has none.
  std::vector<Value> Items() const;

  std::optional<absl::string_view> String() const {
    if (kind_ != Kind::kString) return std::nullopt;
    return absl::string_view(text_, number_);
  }
  // A string, or an integer in digits, for an id that may be either. Otherwise the empty text.
  std::string Text() const;
  bool IsTrue() const { return kind_ == Kind::kBoolean && number_ != 0; }
  // 3.0 is an integer too.
  std::optional<int64_t> Integer() const {
    if (kind_ == Kind::kInteger) return number_;
    return RealAsInteger();
  }
  // Rounded to nine decimals. The error of binary fractions, as in 0.30000000000000004, does not
  // count as `rounded`.
  std::optional<Decimal> Number() const;
  // A time in units such as kMicrosecond, rounded. Nothing if it is beyond kMaxNanoseconds.
  std::optional<int64_t> Nanoseconds(int64_t nanoseconds_per_unit) const {
    if (kind_ != Kind::kInteger) return RealAsNanoseconds(nanoseconds_per_unit);
    return InRange(static_cast<__int128_t>(number_) * nanoseconds_per_unit);
  }

  // Visits the items of an array up to the first error, to which it adds the path: an error
  // ".b is missing" from the third item of `name` becomes "name[2].b is missing".
  absl::Status ForEach(absl::string_view name,
                       absl::FunctionRef<absl::Status(const Value&)> visit) const;
  // The same for the members of an object.
  absl::Status ForEachMember(
      absl::string_view name,
      absl::FunctionRef<absl::Status(absl::string_view key, const Value&)> visit) const;

 private:
  friend struct ValueAccess;
  friend class Batch;

  enum class Kind { kAbsent, kString, kInteger, kReal, kArray, kObject, kBoolean };

  // Most keys are told apart by their size and first bytes, with no call of memcmp.
  struct Key {
    explicit Key(absl::string_view name) : text(name) {
      std::memcpy(&start, name.data(), std::min(name.size(), sizeof(start)));
    }

    absl::string_view text;
    uint64_t start = 0;
  };

  static std::optional<int64_t> InRange(__int128_t nanoseconds) {
    if (nanoseconds < -kMaxNanoseconds || nanoseconds > kMaxNanoseconds) return std::nullopt;
    return static_cast<int64_t>(nanoseconds);
  }

  void Find(absl::Span<const Key> keys, Value* found) const;
  std::optional<int64_t> RealAsInteger() const;
  std::optional<int64_t> RealAsNanoseconds(int64_t nanoseconds_per_unit) const;

  // A string is its text and its size, and a number is held as it is, so that reading either takes
  // no call. For an array or an object, the two words are a simdjson::dom::element.
  const char* text_ = nullptr;
  int64_t number_ = 0;
  Kind kind_ = Kind::kAbsent;
};

class Document {
 public:
  // One whose root is absent.
  Document();
  Document(Document&&) noexcept;
  Document& operator=(Document&&) noexcept;
  ~Document();

  Value root() const;

 private:
  friend class Stream;
  struct Tape;

  std::unique_ptr<Tape> tape_;
};

// A number in billionths of its unit, with room for sums and differences.
inline __int128_t Billionths(const Decimal& number) {
  return static_cast<__int128_t>(number.whole) * kBillion + number.billionths;
}

// Puts "name[index]" before an error's message. The message may continue the path, as ".ts is not a
// time" does, or be a sentence of its own.
absl::Status ErrorInItem(absl::string_view name, absl::string_view index,
                         const absl::Status& error);

}  // namespace profconv::json
