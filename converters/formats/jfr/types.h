// The types that a chunk's metadata declares, and how their values are stored.

#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "converters/formats/jfr/cursor.h"

namespace profconv::jfr {

struct Type;

struct Field {
  // Whether the value is one Varint: an integer, or the key of a constant.
  bool is_varint() const;

  absl::string_view name;
  const Type* type = nullptr;
  bool is_constant = false;  // The value is a key in the constant pool of `type`.
  bool is_array = false;
  absl::string_view time_unit;  // Of a span of time: "TICKS", "NANOSECONDS", "MILLISECONDS"...
};

struct Type {
  enum class Storage { kFields, kVarint, kByte, kFourBytes, kEightBytes, kString };

  // The index of a field, or -1.
  int Find(absl::string_view field) const;

  uint64_t id = 0;
  absl::string_view name;
  Storage storage = Storage::kFields;
  std::vector<Field> fields;
};

inline bool Field::is_varint() const {
  return !is_array && (is_constant || type->storage == Type::Storage::kVarint);
}

class Types {
 public:
  // `event` is the metadata event, after its size and type.
  absl::Status Read(Cursor event);

  // Null if there is no such type.
  const Type* Find(uint64_t id) const;

 private:
  std::vector<std::string> strings_;
  std::deque<std::string> renamed_;
  std::deque<Type> types_;
  absl::flat_hash_map<uint64_t, Type*> by_id_;
};

// A string as it is stored: its text in UTF-8, or its key in the constant pool of strings.
struct StoredString {
  std::string text;
  std::optional<uint64_t> key;
};

StoredString ReadString(Cursor& cursor);

// Both move the cursor past a value.
void SkipValue(const Type& type, Cursor& cursor, int depth = 0);
void SkipField(const Field& field, Cursor& cursor, int depth = 0);

}  // namespace profconv::jfr
