// Writing a row across the columns of its table. For the model's own use.

#pragma once

#include <cstdint>

#include "converters/model/profile.h"

namespace profconv {

inline void AppendRow(const Function& row, ir::Functions& table) {
  table.add_name(row.name);
  table.add_system_name(row.system_name);
  table.add_file(row.file);
  table.add_start_line(row.start_line);
  table.add_start_column(row.start_column);
}

inline void AppendRow(const Location& row, ir::Locations& table) {
  table.add_function(row.function);
  table.add_mapping(row.mapping);
  table.add_address(row.address);
  table.add_line(row.line);
  table.add_column(row.column);
  table.add_marks(row.marks);
}

inline void AppendRow(const Label& row, ir::LabelSets& table) {
  table.add_key(row.key);
  table.add_text(row.text);
  table.add_number(row.number);
  table.add_unit(row.unit);
}

// Defined for the lowest value too, unlike std::abs.
inline uint64_t Magnitude(int64_t value) {
  return value < 0 ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
}

// Adds to a sum of magnitudes. False if that no longer fits a value.
inline bool AddMagnitude(int64_t value, uint64_t& sum) {
  const uint64_t magnitude = Magnitude(value);
  if (magnitude > static_cast<uint64_t>(INT64_MAX) - sum) return false;
  sum += magnitude;
  return true;
}

}  // namespace profconv
