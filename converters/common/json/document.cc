#include "converters/common/json/document.h"

#include <dlfcn.h>
#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <string>

#include "absl/strings/str_cat.h"
#include "converters/base/allowance.h"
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
};

namespace {

constexpr size_t kParserBytesPerByte = 14;

// simdjson's parser for this processor. A shared simdjson brings the shared C++ library with it,
// and linking the two would double the time that every run takes to start. So the build names the
// file, and it is loaded here. This one function is all that is needed of it: the rest is inline
// or virtual.
absl::StatusOr<const simdjson::implementation*> LoadSimdjson() {
#ifdef PROFCONV_SIMDJSON_FILE
  void* library = dlopen(PROFCONV_SIMDJSON_FILE, RTLD_LAZY | RTLD_LOCAL);
  void* symbol =
      library != nullptr ? dlsym(library, "_ZN8simdjson25get_active_implementationEv") : nullptr;
  if (symbol == nullptr) {
    return absl::UnavailableError(absl::StrCat("reading JSON needs simdjson: ", dlerror()));
  }
  const auto active = reinterpret_cast<decltype(&simdjson::get_active_implementation)>(symbol);
#else
  const auto active = &simdjson::get_active_implementation;
#endif
  return static_cast<const simdjson::implementation*>(active());
}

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
      return ErrorAt(text, outline.end, "text follows the JSON");
    case Outline::Shape::kMalformed:
      return ErrorAt(text, outline.end, "the JSON is malformed");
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

absl::StatusOr<Document> Document::Parse(Input& input) {
  static const auto* const loaded = new auto(LoadSimdjson());
  RETURN_IF_ERROR(loaded->status());
  ASSIGN_OR_RETURN(std::string text, input.ReadAll(kMaxMessageBytes, "the JSON"));
  const size_t size = text.size();
  // The parser's own memory does not pass through this program's allocator.
  RETURN_IF_ERROR(Allowance::Check(size * kParserBytesPerByte));
  text.resize(size + simdjson::SIMDJSON_PADDING);

  Document parsed;
  simdjson::dom::document& document = parsed.tape_->document;
  std::unique_ptr<simdjson::internal::dom_parser_implementation> parser;
  simdjson::error_code error =
      (**loaded)->create_dom_parser_implementation(size, kMaxJsonNesting + 1, parser);
  if (error == simdjson::SUCCESS) error = document.allocate(text.size());
  if (error == simdjson::SUCCESS) {
    error = parser->parse(reinterpret_cast<const uint8_t*>(text.data()), size, document);
  }
  if (error != simdjson::SUCCESS) return Explain(error, absl::string_view(text.data(), size));
  return parsed;
}

Value Document::root() const { return ValueAccess::Wrap(tape_->document.root()); }

}  // namespace profconv::json
