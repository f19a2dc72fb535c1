#include "converters/formats/otlp/json.h"

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/formats/otlp/message.h"
#include "converters/formats/otlp/schema.h"

namespace profconv::otlp {
namespace {

enum class Kind { kIndex, kInteger, kUnsigned, kTime, kBool, kDouble, kString, kHex, kMessage };

struct JsonField {
  absl::string_view owner;  // The message that has it.
  int number;
  absl::string_view key;  // A "*" at its start marks a repeated field.
  Kind kind;
  absl::string_view type = "";  // Of a message.

  bool repeats() const { return key[0] == '*'; }
  absl::string_view name() const { return key.substr(repeats() ? 1 : 0); }
};

using enum Kind;
// Of two keys with one number, the second is that of version 1.8.
constexpr JsonField kJsonFields[] = {
    {"Data", data::kResourceProfiles, "*resourceProfiles", kMessage, "ResourceProfiles"},
    {"Data", data::kDictionary, "dictionary", kMessage, "Dictionary"},
    {"Dictionary", dictionary::kMappings, "*mappingTable", kMessage, "Mapping"},
    {"Dictionary", dictionary::kLocations, "*locationTable", kMessage, "Location"},
    {"Dictionary", dictionary::kFunctions, "*functionTable", kMessage, "Function"},
    {"Dictionary", dictionary::kLinks, "*linkTable", kMessage, "Link"},
    {"Dictionary", dictionary::kStrings, "*stringTable", kString},
    {"Dictionary", dictionary::kAttributes, "*attributeTable", kMessage, "Attribute"},
    {"Dictionary", dictionary::kStacks, "*stackTable", kMessage, "Stack"},
    {"ResourceProfiles", resource_profiles::kResource, "resource", kMessage, "Resource"},
    {"ResourceProfiles", resource_profiles::kScopeProfiles, "*scopeProfiles", kMessage,
     "ScopeProfiles"},
    {"Resource", resource::kAttributes, "*attributes", kMessage, "KeyValue"},
    {"ScopeProfiles", scope_profiles::kScope, "scope", kMessage, "Scope"},
    {"ScopeProfiles", scope_profiles::kProfiles, "*profiles", kMessage, "Profile"},
    {"Scope", scope::kName, "name", kString},
    {"Scope", scope::kAttributes, "*attributes", kMessage, "KeyValue"},
    {"Profile", profile::kSampleType, "sampleType", kMessage, "ValueType"},
    {"Profile", profile::kSamples, "*samples", kMessage, "Sample"},
    {"Profile", profile::kSamples, "*sample", kMessage, "Sample"},
    {"Profile", profile::kTime, "timeUnixNano", kTime},
    {"Profile", profile::kDuration, "durationNano", kUnsigned},
    {"Profile", profile::kPeriodType, "periodType", kMessage, "ValueType"},
    {"Profile", profile::kPeriod, "period", kInteger},
    {"Profile", profile::kAttributes, "*attributeIndices", kIndex},
    {"ValueType", value_type::kType, "typeStrindex", kIndex},
    {"ValueType", value_type::kUnit, "unitStrindex", kIndex},
    {"Sample", sample::kStack, "stackIndex", kIndex},
    {"Sample", sample::kAttributes, "*attributeIndices", kIndex},
    {"Sample", sample::kLink, "linkIndex", kIndex},
    {"Sample", sample::kValues, "*values", kInteger},
    {"Sample", sample::kTimes, "*timestampsUnixNano", kTime},
    {"Stack", stack::kLocations, "*locationIndices", kIndex},
    {"Location", location::kMapping, "mappingIndex", kIndex},
    {"Location", location::kAddress, "address", kUnsigned},
    {"Location", location::kLines, "*lines", kMessage, "Line"},
    {"Location", location::kLines, "*line", kMessage, "Line"},
    {"Location", location::kAttributes, "*attributeIndices", kIndex},
    {"Line", line::kFunction, "functionIndex", kIndex},
    {"Line", line::kLine, "line", kInteger},
    {"Line", line::kColumn, "column", kInteger},
    {"Function", function::kName, "nameStrindex", kIndex},
    {"Function", function::kSystemName, "systemNameStrindex", kIndex},
    {"Function", function::kFile, "filenameStrindex", kIndex},
    {"Function", function::kStartLine, "startLine", kInteger},
    {"Mapping", mapping::kStart, "memoryStart", kUnsigned},
    {"Mapping", mapping::kLimit, "memoryLimit", kUnsigned},
    {"Mapping", mapping::kOffset, "fileOffset", kUnsigned},
    {"Mapping", mapping::kFile, "filenameStrindex", kIndex},
    {"Mapping", mapping::kAttributes, "*attributeIndices", kIndex},
    {"Link", link::kTraceId, "traceId", kHex},
    {"Link", link::kSpanId, "spanId", kHex},
    {"Attribute", attribute::kKey, "keyStrindex", kIndex},
    {"Attribute", attribute::kValue, "value", kMessage, "Any"},
    {"Attribute", attribute::kUnit, "unitStrindex", kIndex},
    {"KeyValue", key_value::kKey, "key", kString},
    {"KeyValue", key_value::kValue, "value", kMessage, "Any"},
    {"KeyValue", key_value::kKeyIndex, "keyStrindex", kIndex},
    {"Any", any::kString, "stringValue", kString},
    {"Any", any::kBool, "boolValue", kBool},
    {"Any", any::kInt, "intValue", kInteger},
    {"Any", any::kDouble, "doubleValue", kDouble},
    {"Any", any::kArray, "arrayValue", kMessage, "List"},
    {"Any", any::kStringIndex, "stringValueStrindex", kIndex},
    {"List", list::kValues, "*values", kMessage, "Any"}};

absl::Span<const JsonField> FieldsOf(absl::string_view type) {
  const auto is_own = [&](const JsonField& field) { return field.owner == type; };
  const JsonField* first = absl::c_find_if(kJsonFields, is_own);
  return absl::MakeConstSpan(first, std::find_if_not(first, std::end(kJsonFields), is_own));
}

absl::Status EncodeObject(absl::string_view type, const json::Value& object, Draft& draft);

// NOLINTBEGIN(misc-no-recursion): as deep as the JSON, which the parser bounds.
absl::Status EncodeValue(const JsonField& field, const json::Value& value, Draft& draft) {
  const std::string text = field.kind != kMessage ? value.Text() : "";
  int64_t number = 0;
  uint64_t bits = 0;
  if (field.kind == kMessage) {
    Draft child;
    RETURN_IF_ERROR(EncodeObject(field.type, value, child));
    draft.Child(field.number, child);
  } else if (field.kind == kString) {
    draft.Bytes(field.number, text);
  } else if (field.kind == kHex) {
    if (text.size() % 2 != 0 || !absl::c_all_of(text, absl::ascii_isxdigit))
      return InputError(" is not hexadecimal");
    draft.Bytes(field.number, absl::HexStringToBytes(text));
  } else if (field.kind == kBool) {
    draft.AlwaysNumber(field.number, value.IsTrue() ? 1 : 0);
  } else if (field.kind == kDouble) {
    draft.Fixed64(
        field.number,
        std::bit_cast<uint64_t>(
            static_cast<double>(json::Billionths(value.Number().value_or(Decimal()))) / 1e9));
  } else {
    if (absl::SimpleAtoi(text, &number)) {
      bits = number;
    } else if (!absl::SimpleAtoi(text, &bits)) {
      return InputError(" is not a whole number");
    }
    field.kind == kTime ? draft.Fixed64(field.number, bits)
                        : draft.AlwaysNumber(field.number, bits);
  }
  return absl::OkStatus();
}

absl::Status EncodeField(const JsonField& field, const json::Value& value, Draft& draft) {
  if (!value.present()) return absl::OkStatus();
  const auto encode = [&](const json::Value& item) { return EncodeValue(field, item, draft); };
  const absl::Status status = field.repeats() ? value.ForEach("", encode) : encode(value);
  return status.ok() ? status : InputError(absl::StrCat(".", field.name(), status.message()));
}

absl::Status EncodeObject(absl::string_view type, const json::Value& object, Draft& draft) {
  for (const JsonField& field : FieldsOf(type))
    RETURN_IF_ERROR(EncodeField(field, object[field.name()], draft));
  return absl::OkStatus();
}

void WriteNumber(Kind kind, uint64_t bits, json::Writer& json) {
  if (kind == kIndex) {
    json.Number(static_cast<int64_t>(bits));
  } else {
    json.String(kind == kInteger ? absl::StrCat(static_cast<int64_t>(bits)) : absl::StrCat(bits));
  }
}

// The items of a repeated field must follow each other.
class JsonOutlet final : public Outlet {
 public:
  explicit JsonOutlet(json::Writer& json) : json_(json) { Begin("Data"); }

  void Open(int number) override { Begin(StartField(number).type); }
  void Close() override {
    EndField();
    json_.End();
    objects_.pop_back();
  }
  void Add(const Draft& fields) override { AddFields(Message(fields.bytes(), damaged_)); }

 private:
  struct Object {
    absl::Span<const JsonField> fields;
    const JsonField* open = nullptr;
  };

  void Begin(absl::string_view type) {
    json_.BeginObject();
    objects_.push_back({FieldsOf(type)});
  }

  const JsonField& StartField(uint64_t number) {
    Object& object = objects_.back();
    const JsonField& field = *absl::c_find_if(object.fields, [&](const JsonField& known) {
      return std::cmp_equal(known.number, number);
    });
    if (object.open == &field) return field;
    EndField();
    json_.Key(field.name());
    if (field.repeats()) json_.BeginArray();
    return *(object.open = &field);
  }

  void EndField() {
    if (objects_.back().open != nullptr && objects_.back().open->repeats()) json_.End();
  }

  void AddFields(const Message& message) {
    message.ForEachField([&](const protobuf::Field& wire) {
      const JsonField& field = StartField(wire.number);
      if (field.kind == kMessage) {
        Begin(field.type);
        AddFields(message.Holding(wire.bytes));
        Close();
      } else if (field.kind == kString || field.kind == kHex) {
        json_.String(field.kind == kHex ? absl::BytesToHexString(wire.bytes)
                                        : std::string(wire.bytes));
      } else if (!field.repeats()) {
        WriteNumber(field.kind, wire.value, json_);
      } else {
        for (const uint64_t bits :
             field.kind == kTime ? message.Fixed64s(wire.number) : message.Numbers(wire.number))
          WriteNumber(field.kind, bits, json_);
      }
    });
  }

  json::Writer& json_;
  std::vector<Object> objects_;
  bool damaged_ = false;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

absl::StatusOr<std::string> WireOfJson(json::Stream& stream) {
  Draft draft;
  const absl::Status status = stream.ForEachMember([&](absl::string_view key) {
    for (const JsonField& field : FieldsOf("Data")) {
      if (field.name() != key) continue;
      json::Document document;
      RETURN_IF_ERROR(stream.Take(document));
      RETURN_IF_ERROR(EncodeField(field, document.root(), draft));
    }
    return absl::OkStatus();
  });
  RETURN_IF_ERROR(status);
  return draft.bytes();
}

void WriteAsJson(absl::FunctionRef<void(Outlet&)> emit, json::Writer& json) {
  JsonOutlet outlet(json);
  emit(outlet);
  outlet.Close();
}

}  // namespace profconv::otlp
