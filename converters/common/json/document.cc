#include "converters/common/json/document.h"

#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <string>

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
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

struct Document::Tape {
  simdjson::dom::document document;
  MemoryCharge charge;
};

namespace {

constexpr size_t kParserBytesPerByte = 14;

absl::Status ErrorAt(absl::string_view text, size_t offset, absl::string_view cause) {
  const absl::string_view before = text.substr(0, offset);
  const size_t column = offset - (before.rfind('\n') + 1) + 1;
  const absl::string_view rest = text.substr(offset, 20);
  return InputError(
      std::count(before.begin(), before.end(), '\n') + 1,
      absl::StrCat(cause, " at column ", column, ": ", Quoted(rest.substr(0, rest.find('\n')))));
}

absl::Status Explain(simdjson::error_code error, absl::string_view text) {
  if (error == simdjson::MEMALLOC) return InputError("there is not enough memory for the JSON");
  const Outline outline = OutlineOf(text);
  switch (outline.shape) {
    case Outline::Shape::kOpen:
      return InputError("the JSON is cut short");
    case Outline::Shape::kFollowed:
      return ErrorAt(text, outline.text.size(), "text follows the JSON");
    case Outline::Shape::kMalformed:
      return ErrorAt(text, outline.text.size(), "the JSON is malformed");
    case Outline::Shape::kTooDeep:
      error = simdjson::DEPTH_ERROR;
      break;
    case Outline::Shape::kWhole:
      break;
  }
  switch (error) {
    case simdjson::DEPTH_ERROR:
      return InputError(absl::StrCat("the JSON is nested more than ", kMaxJsonNesting, " deep"));
    case simdjson::UTF8_ERROR:
      return InputError("the JSON is not valid UTF-8");
    case simdjson::STRING_ERROR:
      return InputError("a string in the JSON has an invalid escape");
    default:
      return InputError("a number in the JSON is malformed or out of range");
  }
}

}  // namespace

Value Value::operator[](absl::string_view key) const {
  Value found;
  if (const auto object = ValueAccess::As<simdjson::dom::object>(*this)) {
    for (const simdjson::dom::key_value_pair member : *object) {
      if (key == absl::string_view(member.key.data(), member.key.size())) {
        found = ValueAccess::Wrap(member.value);
      }
    }
  }
  return found;
}

std::optional<absl::string_view> Value::String() const {
  const auto text = ValueAccess::As<std::string_view>(*this);
  if (!text.has_value()) return std::nullopt;
  return absl::string_view(text->data(), text->size());
}

std::optional<int64_t> Value::Integer() const {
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
Document::~Document() = default;

absl::StatusOr<Document> Document::Parse(Input& input, MemoryBudget& memory) {
  MemoryCharge text_charge(&memory);
  ASSIGN_OR_RETURN(std::string text, input.ReadAll(kMaxMessageBytes, "the JSON", text_charge));
  const size_t size = text.size();
  Document parsed;
  parsed.tape_->charge = MemoryCharge(&memory);
  RETURN_IF_ERROR(parsed.tape_->charge.Set(size * kParserBytesPerByte));
  text.resize(size + simdjson::SIMDJSON_PADDING);

  simdjson::dom::parser parser;
  simdjson::error_code error = parser.allocate(size, kMaxJsonNesting + 1);
  if (error == simdjson::SUCCESS) {
    error = parser.parse_into_document(parsed.tape_->document, text.data(), size, false).error();
  }
  if (error != simdjson::SUCCESS) return Explain(error, absl::string_view(text.data(), size));
  return parsed;
}

Value Document::root() const { return ValueAccess::Wrap(tape_->document.root()); }

}  // namespace profconv::json
