#include "converters/formats/jfr/types.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"

namespace profconv::jfr {
namespace {

// Values inside values. The JDK's own types need three levels.
constexpr int kMaxValueDepth = 16;

// The first byte of a string.
enum Encoding { kNull, kEmpty, kPooled, kUtf8, kUtf16, kLatin1 };

// The metadata is a tree like XML: a `class` has `field` elements, which have `annotation`
// elements.
struct Element {
  absl::string_view Attribute(absl::string_view key) const {
    for (const auto& [known, value] : attributes) {
      if (known == key) return value;
    }
    return {};
  }

  // The id of a type, or 0, which is no type's.
  uint64_t Id(absl::string_view key) const {
    uint64_t id = 0;
    return absl::SimpleAtoi(Attribute(key), &id) ? id : 0;
  }

  absl::string_view name;
  absl::string_view parent_name;
  std::vector<std::pair<absl::string_view, absl::string_view>> attributes;
};

// Parents come before their children.
std::vector<Element> ReadElements(Cursor& cursor, const std::vector<std::string>& strings) {
  const auto next_string = [&]() -> absl::string_view {
    const uint64_t index = cursor.Varint();
    if (index < strings.size()) return strings[index];
    cursor.Fail();
    return {};
  };
  std::vector<Element> elements;
  // The names of the open elements, with how many children each still has to come.
  std::vector<std::pair<absl::string_view, size_t>> open = {{"", 1}};
  while (!open.empty() && cursor.ok()) {
    if (open.back().second-- == 0) {
      open.pop_back();
      continue;
    }
    Element& element = elements.emplace_back();
    element.name = next_string();
    element.parent_name = open.back().first;
    for (size_t count = cursor.Count(); count > 0 && cursor.ok(); --count) {
      const absl::string_view key = next_string();
      element.attributes.emplace_back(key, next_string());
    }
    open.emplace_back(element.name, cursor.Count());
  }
  return elements;
}

Type::Storage StorageOf(absl::string_view type) {
  using Storage = Type::Storage;
  if (type == "long" || type == "int" || type == "short" || type == "char") return Storage::kVarint;
  if (type == "boolean" || type == "byte") return Storage::kByte;
  if (type == "float") return Storage::kFourBytes;
  if (type == "double") return Storage::kEightBytes;
  return type == "java.lang.String" ? Storage::kString : Storage::kFields;
}

// Joins surrogate pairs. Half a pair is kept, as invalid UTF-8 is.
std::string FromUtf16(const std::u16string& units) {
  std::string text;
  for (size_t i = 0; i < units.size(); ++i) {
    char32_t code = units[i];
    if (code >> 10 == 0xd800 >> 10 && units[i + 1] >> 10 == 0xdc00 >> 10)
      code = 0x10000 + ((code & 0x3ff) << 10 | (units[++i] & 0x3ff));
    AppendUtf8(code, text);
  }
  return text;
}

}  // namespace

int Type::Find(absl::string_view field) const {
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].name == field) return static_cast<int>(i);
  }
  return -1;
}

const Type* Types::Find(uint64_t id) const {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? found->second : nullptr;
}

absl::Status Types::Read(Cursor event) {
  for (int i = 0; i < 3; ++i) event.Varint();  // Its start, duration and version.
  for (size_t count = event.Count(); count > 0 && event.ok(); --count)
    strings_.push_back(ReadString(event).text);
  const std::vector<Element> elements = ReadElements(event, strings_);
  if (!event.ok()) return InputError("the metadata is damaged");

  for (const Element& element : elements) {
    if (element.name != "class") continue;
    // JDK 9 and 10 have other packages.
    absl::string_view name = element.Attribute("name");
    if (absl::ConsumePrefix(&name, "com.oracle.jfr.types."))
      name = renamed_.emplace_back(absl::StrCat("jdk.types.", name));
    absl::ConsumePrefix(&name, "com.oracle.");
    types_.push_back({.id = element.Id("id"), .name = name, .storage = StorageOf(name)});
    by_id_[types_.back().id] = &types_.back();
  }
  size_t classes = 0;
  Field* field = nullptr;
  for (const Element& element : elements) {
    const Type* type = Find(element.Id("class"));
    if (element.name == "class") {
      ++classes;
    } else if (element.name == "field" && element.parent_name == "class") {
      const absl::string_view name = element.Attribute("name");
      if (type == nullptr)
        return InputError(absl::StrCat("the metadata gives the field ", Quoted(name), " no type"));
      field = &types_[classes - 1].fields.emplace_back(
          Field{.name = name,
                .type = type,
                .is_constant = element.Attribute("constantPool") == "true",
                .is_array = element.Attribute("dimension") == "1"});
    } else if (element.parent_name == "field" && field != nullptr && type != nullptr &&
               type->name == "jdk.jfr.Timespan") {
      field->time_unit = element.Attribute("value");
    }
  }
  return absl::OkStatus();
}

StoredString ReadString(Cursor& cursor) {
  StoredString string;
  switch (cursor.Byte()) {
    case kNull:
    case kEmpty:
      break;
    case kPooled:
      string.key = cursor.Varint();
      break;
    case kUtf8:
      string.text = std::string(cursor.Bytes(cursor.Count()));
      break;
    case kUtf16: {
      std::u16string units(cursor.Count(), 0);
      for (char16_t& unit : units) unit = static_cast<char16_t>(cursor.Varint());
      string.text = FromUtf16(units);
      break;
    }
    case kLatin1:
      for (const char byte : cursor.Bytes(cursor.Count()))
        AppendUtf8(static_cast<uint8_t>(byte), string.text);
      break;
    default:
      cursor.Fail();
  }
  return string;
}

void SkipValue(const Type& type, Cursor& cursor, int depth) {
  switch (type.storage) {
    case Type::Storage::kFields:
      // Every value must take a byte, or a small file could hold any number of them.
      if (type.fields.empty() || depth > kMaxValueDepth) return cursor.Fail();
      for (const Field& field : type.fields) {
        if (field.is_varint()) {
          cursor.Varint();
        } else {
          SkipField(field, cursor, depth + 1);
        }
        if (!cursor.ok()) return;
      }
      break;
    case Type::Storage::kVarint:
      cursor.Varint();
      break;
    case Type::Storage::kByte:
      cursor.Byte();
      break;
    case Type::Storage::kFourBytes:
      cursor.Bytes(4);
      break;
    case Type::Storage::kEightBytes:
      cursor.Bytes(8);
      break;
    case Type::Storage::kString:
      ReadString(cursor);
  }
}

void SkipField(const Field& field, Cursor& cursor, int depth) {
  for (size_t count = field.is_array ? cursor.Count() : 1; count > 0 && cursor.ok(); --count) {
    if (field.is_constant) {
      cursor.Varint();
    } else {
      SkipValue(*field.type, cursor, depth);
    }
  }
}

}  // namespace profconv::jfr
