#include "converters/formats/pprof/table_reader.h"

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/common/protobuf/wire.h"
#include "converters/common/values/decimal_units.h"

namespace profconv::pprof {

absl::Status Invalid(absl::string_view cause) {
  return InputError(absl::StrCat("invalid pprof data: ", cause));
}

TableReader::TableReader(const Tables& tables, ProfileBuilder& builder)
    : tables_(tables),
      builder_(builder),
      strings_(tables.strings.size()),
      mappings_(tables.rest.mapping_size()),
      functions_(tables.functions.size()),
      locations_(tables.locations.size()) {}

absl::Status TableReader::Read() {
  if (strings_.empty() || !tables_.strings[0].empty())
    return Invalid("the string table is missing, or does not start with the empty string");
  builder_.ReserveStrings(tables_.functions.size());
  if (tables_.rest.sample_type().empty()) return Invalid("there is no sample type");
  for (const pprof_wire::ValueType& type : tables_.rest.sample_type()) {
    absl::string_view unit = builder_.profile().string(String(type.unit()));
    const uint32_t decimals = TakeDecimals(unit);
    const int index = builder_.AddSampleType(builder_.profile().string(String(type.type())), unit);
    builder_.sample_type(index).set_decimals(decimals);
  }
  RETURN_IF_ERROR(builder_.status());
  ReadMetadata();
  for (const pprof_wire::Mapping& row : tables_.rest.mapping()) RETURN_IF_ERROR(ReadMapping(row));
  for (const absl::string_view row : tables_.functions) RETURN_IF_ERROR(ReadFunction(row));
  for (const absl::string_view row : tables_.locations) RETURN_IF_ERROR(ReadLocation(row));
  return absl::OkStatus();
}

StringId TableReader::String(uint64_t index) {
  if (index >= strings_.size()) {
    bad_string_ = true;
    return 0;
  }
  StringId& id = strings_[index];
  if (id == 0 && index != 0) id = builder_.InternString(tables_.strings[index]);
  return id;
}

absl::Status TableReader::Finish() const {
  if (!bad_string_) return absl::OkStatus();
  return Invalid("a string index is out of range; the file may be cut short");
}

void TableReader::ReadMetadata() {
  ir::Metadata& metadata = builder_.metadata();
  metadata.set_default_sample_type(String(tables_.rest.default_sample_type()));
  metadata.set_time_nanos(tables_.rest.time_nanos());
  metadata.set_duration_nanos(tables_.rest.duration_nanos());
  metadata.set_period(tables_.rest.period());
  metadata.set_period_type(String(tables_.rest.period_type().type()));
  metadata.set_period_unit(String(tables_.rest.period_type().unit()));
  for (const int64_t comment : tables_.rest.comment()) metadata.add_comments(String(comment));
  metadata.set_drop_frames(String(tables_.rest.drop_frames()));
  metadata.set_keep_frames(String(tables_.rest.keep_frames()));
  metadata.set_doc_url(String(tables_.rest.doc_url()));
}

absl::Status TableReader::ReadMapping(const pprof_wire::Mapping& from) {
  ir::Mapping mapping;
  mapping.set_file(String(from.filename()));
  mapping.set_build_id(String(from.build_id()));
  mapping.set_memory_start(from.memory_start());
  mapping.set_memory_limit(from.memory_limit());
  mapping.set_file_offset(from.file_offset());
  mapping.set_has_functions(from.has_functions());
  mapping.set_has_files(from.has_filenames());
  mapping.set_has_lines(from.has_line_numbers());
  mapping.set_has_inline_frames(from.has_inline_frames());
  mapping.set_main(&from == &tables_.rest.mapping(0));
  if (mappings_.Set(from.id(), builder_.InternMapping(mapping))) return absl::OkStatus();
  return Invalid("a mapping's id is 0 or repeated");
}

absl::Status TableReader::ReadFunction(absl::string_view message) {
  using Wire = pprof_wire::Function;
  protobuf::Numbers<Wire::kStartLineFieldNumber> from;
  if (!from.Read(message)) return Invalid("a function is damaged");
  const FunctionId id = builder_.InternFunction(
      {String(from[Wire::kNameFieldNumber]), String(from[Wire::kSystemNameFieldNumber]),
       String(from[Wire::kFilenameFieldNumber]),
       static_cast<int64_t>(from[Wire::kStartLineFieldNumber])});
  if (functions_.Set(from[Wire::kIdFieldNumber], id)) return absl::OkStatus();
  return Invalid("a function's id is 0 or repeated");
}

absl::Status TableReader::ReadLocation(absl::string_view message) {
  using Wire = pprof_wire::Location;
  using Line = pprof_wire::Line;
  protobuf::Numbers<Wire::kIsFoldedFieldNumber> from;
  lines_.clear();
  if (!from.Read(message, Wire::kLineFieldNumber, &lines_)) return Invalid("a location is damaged");
  const Location host{.mapping = mappings_.Get(from[Wire::kMappingIdFieldNumber]),
                      .address = from[Wire::kAddressFieldNumber],
                      .marks = from[Wire::kIsFoldedFieldNumber] != 0 ? uint32_t{ir::FOLDED} : 0U};
  if (!locations_.Set(from[Wire::kIdFieldNumber], frames_.size()))
    return Invalid("a location's id is 0 or repeated");
  for (size_t i = 0; i < lines_.size(); ++i) {
    protobuf::Numbers<Line::kColumnFieldNumber> line;
    if (!line.Read(lines_[i])) return Invalid("a location is damaged");
    Location location = host;
    location.function = functions_.Get(line[Line::kFunctionIdFieldNumber]);
    if (location.function == 0) return Invalid("a line refers to a function that does not exist");
    location.line = static_cast<int64_t>(line[Line::kLineFieldNumber]);
    location.column = static_cast<int64_t>(line[Line::kColumnFieldNumber]);
    if (i + 1 < lines_.size()) location.marks |= ir::INLINED | ir::JOINED;
    frames_.push_back(builder_.InternLocation(location));
  }
  if (lines_.empty()) frames_.push_back(builder_.InternLocation(host));
  frames_.push_back(0);
  return absl::OkStatus();
}

}  // namespace profconv::pprof
