#include "converters/common/json/document.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <string>

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/json/parser.h"
#include "converters/text/json_outline.h"

namespace profconv::json {

struct ValueAccess {
  static Value Wrap(simdjson::dom::element element) {
    Value value;
    value.element_ = std::bit_cast<decltype(value.element_)>(element);
    value.present_ = !element.is_null();
    return value;
  }

  template <typename T>
  static std::optional<T> As(const Value& value) {
    if (!value.present_) return std::nullopt;
    T result{};
    const auto element = std::bit_cast<simdjson::dom::element>(value.element_);
    if (element.get(result) != simdjson::SUCCESS) return std::nullopt;
    return result;
  }
};

Value ValueOf(simdjson::dom::element element) { return ValueAccess::Wrap(element); }

namespace {

// simdjson names no place, so the outline looks for one.
absl::Status Explain(simdjson::error_code error, absl::string_view text, size_t max_nesting) {
  const Outline outline = OutlineOf(text);
  const Place place = Place().After(outline.text);
  const absl::string_view rest = text.substr(outline.text.size());
  switch (error == simdjson::MEMALLOC ? Outline::Shape::kWhole : outline.shape) {
    case Outline::Shape::kOpen:
      return CutShortError();
    case Outline::Shape::kFollowed:
      return ErrorAt(place, rest, "text follows the JSON");
    case Outline::Shape::kMalformed:
      return ErrorAt(place, rest, "the JSON is malformed");
    case Outline::Shape::kTooDeep:
      if (max_nesting == kMaxJsonNesting) error = simdjson::DEPTH_ERROR;
      break;
    case Outline::Shape::kWhole:
      break;
  }
  return InputError(CauseOf(error, max_nesting));
}

}  // namespace

void Value::Find(absl::Span<const absl::string_view> keys, Value* found) const {
  const auto object = ValueAccess::As<simdjson::dom::object>(*this);
  if (!object.has_value()) return;
  for (const simdjson::dom::key_value_pair member : *object) {
    const absl::string_view key(member.key.data(), member.key.size());
    for (size_t i = 0; i < keys.size(); ++i) {
      // Comparing one byte first spares most calls of memcmp.
      if (keys[i].size() != key.size() || (!key.empty() && keys[i][0] != key[0])) continue;
      if (keys[i] == key) found[i] = ValueAccess::Wrap(member.value);
    }
  }
}

bool Value::IsTrue() const { return ValueAccess::As<bool>(*this).value_or(false); }

std::optional<absl::string_view> Value::String() const {
  const auto text = ValueAccess::As<std::string_view>(*this);
  if (!text.has_value()) return std::nullopt;
  return absl::string_view(text->data(), text->size());
}

std::optional<int64_t> Value::Integer() const {
  if (const auto whole = ValueAccess::As<int64_t>(*this)) return whole;
  const std::optional<Decimal> number = Number();
  if (!number.has_value() || number->billionths != 0 || number->rounded) return std::nullopt;
  return number->whole;
}

std::optional<Decimal> Value::Number() const {
  if (const auto whole = ValueAccess::As<int64_t>(*this)) return Decimal{.whole = *whole};
  const std::optional<double> real = ValueAccess::As<double>(*this);
  if (!real.has_value() || std::abs(*real) >= 0x1p63) return std::nullopt;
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

std::optional<int64_t> Value::Nanoseconds(int64_t nanoseconds_per_unit) const {
  std::optional<int64_t> whole = ValueAccess::As<int64_t>(*this);
  int64_t fraction = 0;
  if (!whole.has_value()) {
    const std::optional<double> real = ValueAccess::As<double>(*this);
    if (!real.has_value() || std::abs(*real) >= 0x1p63) return std::nullopt;
    whole = static_cast<int64_t>(*real);
    fraction = std::llround((*real - static_cast<double>(*whole)) *
                            static_cast<double>(nanoseconds_per_unit));
  }
  const __int128_t time = static_cast<__int128_t>(*whole) * nanoseconds_per_unit + fraction;
  if (time < -kMaxNanoseconds || time > kMaxNanoseconds) return std::nullopt;
  return static_cast<int64_t>(time);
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
    for (const simdjson::dom::element item : *array) items.push_back(ValueAccess::Wrap(item));
  }
  return items;
}

Value Value::At(size_t index) const {
  const auto array = ValueAccess::As<simdjson::dom::array>(*this);
  simdjson::dom::element item;
  if (!array.has_value() || array->at(index).get(item) != simdjson::SUCCESS) return {};
  return ValueAccess::Wrap(item);
}

absl::Status Value::ForEachMember(
    absl::string_view name,
    absl::FunctionRef<absl::Status(absl::string_view key, const Value&)> visit) const {
  const auto object = ValueAccess::As<simdjson::dom::object>(*this);
  if (!object.has_value()) {
    return InputError(absl::StrCat(name, present_ ? " is not an object" : " is missing"));
  }
  for (const simdjson::dom::key_value_pair member : *object) {
    const absl::string_view key(member.key.data(), member.key.size());
    const absl::Status status = visit(key, ValueAccess::Wrap(member.value));
    if (!status.ok())
      return InputError(absl::StrCat(name, "[", Quoted(key), "]", status.message()));
  }
  return absl::OkStatus();
}

absl::Status Value::ForEach(absl::string_view name,
                            absl::FunctionRef<absl::Status(const Value&)> visit) const {
  const auto array = ValueAccess::As<simdjson::dom::array>(*this);
  if (!array.has_value()) {
    return InputError(absl::StrCat(name, present_ ? " is not an array" : " is missing"));
  }
  size_t index = 0;
  for (const simdjson::dom::element item : *array) {
    const absl::Status status = visit(ValueAccess::Wrap(item));
    if (!status.ok()) return InputError(absl::StrCat(name, "[", index, "]", status.message()));
    ++index;
  }
  return absl::OkStatus();
}

Document::Document() : tape_(std::make_unique<Tape>()) {}
Document::Document(Document&&) noexcept = default;
Document& Document::operator=(Document&&) noexcept = default;
Document::~Document() = default;

absl::StatusOr<Document> Document::Parse(Input& input, MemoryBudget& memory, size_t max_nesting) {
  MemoryCharge text_charge(&memory);
  ASSIGN_OR_RETURN(std::string text, input.ReadAll(kMaxMessageBytes, "the JSON", text_charge));
  const size_t size = text.size();
  Document parsed;
  parsed.tape_->charge = MemoryCharge(&memory);
  RETURN_IF_ERROR(parsed.tape_->charge.Set(size * kParserBytesPerByte));
  text.resize(size + simdjson::SIMDJSON_PADDING);

  const absl::string_view json(text.data(), size);
  simdjson::dom::parser parser;
  const simdjson::error_code error = ParsePadded(json, max_nesting, parser, parsed.tape_->document);
  if (error != simdjson::SUCCESS) return Explain(error, json, max_nesting);
  parsed.tape_->root = ValueOf(parsed.tape_->document.root());
  return parsed;
}

Value Document::root() const { return tape_->root; }

}  // namespace profconv::json
