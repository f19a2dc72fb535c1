#include "converters/common/json/document.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/json/parser.h"
#include "converters/text/json_outline.h"

namespace profconv::json {

struct ValueAccess {
  using Kind = Value::Kind;
  struct Words {
    const char* text;
    int64_t number;
  };

  // It fills `value` in place, since copying a value that was just written stalls the processor.
  [[gnu::always_inline]] static void Assign(simdjson::dom::element element, Value& value) {
    const auto set = [&](Kind kind, Words words) {
      value.kind_ = kind;
      value.text_ = words.text;
      value.number_ = words.number;
    };
    using Type = simdjson::dom::element_type;
    switch (element.type()) {
      case Type::STRING: {
        const std::string_view text = element.get_string().value_unsafe();
        return set(Kind::kString, {text.data(), std::ssize(text)});
      }
      case Type::INT64:
        return set(Kind::kInteger, {nullptr, element.get_int64().value_unsafe()});
      case Type::UINT64:
      case Type::DOUBLE:
        return set(Kind::kReal,
                   {nullptr, std::bit_cast<int64_t>(element.get_double().value_unsafe())});
      case Type::ARRAY:
        return set(Kind::kArray, std::bit_cast<Words>(element));
      case Type::OBJECT:
        return set(Kind::kObject, std::bit_cast<Words>(element));
      case Type::BOOL:
        return set(Kind::kBoolean, {nullptr, element.get_bool().value_unsafe() ? 1 : 0});
      case Type::NULL_VALUE:
        return set(Kind::kAbsent, {});
    }
  }

  // T is simdjson's array or object.
  template <typename T>
  static std::optional<T> As(const Value& value) {
    if (value.kind_ != Kind::kArray && value.kind_ != Kind::kObject) return std::nullopt;
    T result{};
    const auto element = std::bit_cast<simdjson::dom::element>(Words{value.text_, value.number_});
    if (element.get(result) != simdjson::SUCCESS) return std::nullopt;
    return result;
  }

  // Nothing for an integer, and for a number whose whole part does not fit in 64 bits.
  static std::optional<double> Real(const Value& value) {
    const auto real = std::bit_cast<double>(value.number_);
    return value.kind_ == Kind::kReal && std::abs(real) < 0x1p63 ? std::optional(real)
                                                                 : std::nullopt;
  }
};

Value ValueOf(simdjson::dom::element element) {
  Value value;
  ValueAccess::Assign(element, value);
  return value;
}

[[gnu::flatten]] void AssignValue(simdjson::dom::element element, Value& value) {
  ValueAccess::Assign(element, value);
}

[[gnu::flatten]] void Value::Find(absl::Span<const Key> keys, Value* found) const {
  static constexpr char kMasks[] = "\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\0";
  const auto object = ValueAccess::As<simdjson::dom::object>(*this);
  if (!object.has_value()) return;
  for (const simdjson::dom::key_value_pair member : *object) {
    const absl::string_view name(member.key.data(), member.key.size());
    // simdjson pads its strings, so eight bytes can be read from any.
    uint64_t start = 0;
    uint64_t mask = 0;
    std::memcpy(&start, name.data(), sizeof(start));
    std::memcpy(&mask, kMasks + sizeof(mask) - std::min(name.size(), sizeof(mask)), sizeof(mask));
    for (size_t i = 0; i < keys.size(); ++i) {
      if (keys[i].start != (start & mask) || keys[i].text.size() != name.size() ||
          (name.size() > sizeof(start) && keys[i].text != name))
        continue;
      ValueAccess::Assign(member.value, found[i]);
      break;
    }
  }
}

std::optional<int64_t> Value::RealAsInteger() const {
  const std::optional<Decimal> number = Number();
  if (!number.has_value() || number->billionths != 0 || number->rounded) return std::nullopt;
  return number->whole;
}

std::optional<Decimal> Value::Number() const {
  if (kind_ == Kind::kInteger) return Decimal{.whole = number_};
  const std::optional<double> real = ValueAccess::Real(*this);
  if (!real.has_value()) return std::nullopt;
  std::array<char, 48> digits;
  const auto print = [&](auto... format) {
    const char* end = std::to_chars(digits.begin(), digits.end(), *real, format...).ptr;
    return ParseDecimal(absl::string_view(digits.data(), end - digits.data()));
  };
  // The shortest digits that give this double are those that were written.
  std::optional<Decimal> number = print();
  if (number.has_value() && !number->rounded) return number;
  number = print(std::chars_format::fixed, 9);
  if (number.has_value()) {
    number->rounded = std::abs(number->ToDouble() - *real) > std::abs(*real) * 1e-14;
  }
  return number;
}

std::optional<int64_t> Value::RealAsNanoseconds(int64_t nanoseconds_per_unit) const {
  const std::optional<double> real = ValueAccess::Real(*this);
  if (!real.has_value()) return std::nullopt;
  const auto whole = static_cast<int64_t>(*real);
  const double fraction = *real - static_cast<double>(whole);
  return InRange(static_cast<__int128_t>(whole) * nanoseconds_per_unit +
                 std::llround(fraction * static_cast<double>(nanoseconds_per_unit)));
}

std::string Value::Text() const {
  if (const auto text = String()) return std::string(*text);
  const std::optional<int64_t> number = Integer();
  return number.has_value() ? absl::StrCat(*number) : "";
}

std::vector<Value> Value::Items() const {
  std::vector<Value> items;
  if (const auto array = ValueAccess::As<simdjson::dom::array>(*this)) {
    items.reserve(array->size());
    for (const simdjson::dom::element item : *array) items.push_back(ValueOf(item));
  }
  return items;
}

Value Value::At(size_t index) const {
  const auto array = ValueAccess::As<simdjson::dom::array>(*this);
  simdjson::dom::element item;
  if (!array.has_value() || array->at(index).get(item) != simdjson::SUCCESS) return {};
  return ValueOf(item);
}

absl::Status Value::ForEachMember(
    absl::string_view name,
    absl::FunctionRef<absl::Status(absl::string_view key, const Value&)> visit) const {
  const auto object = ValueAccess::As<simdjson::dom::object>(*this);
  if (!object.has_value()) {
    return InputError(absl::StrCat(name, present() ? " is not an object" : " is missing"));
  }
  for (const simdjson::dom::key_value_pair member : *object) {
    const absl::string_view key(member.key.data(), member.key.size());
    const absl::Status status = visit(key, ValueOf(member.value));
    if (!status.ok()) return ErrorInItem(name, Quoted(key), status);
  }
  return absl::OkStatus();
}

absl::Status Value::ForEach(absl::string_view name,
                            absl::FunctionRef<absl::Status(const Value&)> visit) const {
  const auto array = ValueAccess::As<simdjson::dom::array>(*this);
  if (!array.has_value()) {
    return InputError(absl::StrCat(name, present() ? " is not an array" : " is missing"));
  }
  size_t index = 0;
  for (const simdjson::dom::element item : *array) {
    const absl::Status status = visit(ValueOf(item));
    if (!status.ok()) return ErrorInItem(name, absl::StrCat(index), status);
    ++index;
  }
  return absl::OkStatus();
}

absl::Status ErrorInItem(absl::string_view name, absl::string_view index,
                         const absl::Status& error) {
  const absl::string_view message = error.message();
  const bool is_sentence = !message.empty() && absl::ascii_isalpha(message[0]);
  return InputError(absl::StrCat(name, "[", index, "]", is_sentence ? ": " : "", message));
}

Document::Document() : tape_(std::make_unique<Tape>()) {}
Document::Document(Document&&) noexcept = default;
Document& Document::operator=(Document&&) noexcept = default;
Document::~Document() = default;

Value Document::root() const { return tape_->root; }

}  // namespace profconv::json
