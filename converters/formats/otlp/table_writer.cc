#include "converters/formats/otlp/table_writer.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace profconv::otlp {
namespace {

// The bytes of an id that has this size and is not zero, or else none.
std::string IdBytes(absl::string_view hex, size_t size) {
  const bool valid = hex.size() == 2 * size &&
                     hex.find_first_not_of("0123456789abcdef") == hex.npos &&
                     hex.find_first_not_of('0') != hex.npos;
  return valid ? absl::HexStringToBytes(hex) : "";
}

Draft ValueOfLabel(const Profile& source, const Label& label) {
  const absl::string_view key = source.string(label.key);
  const absl::string_view text = source.string(label.text);
  int64_t number = label.number;
  const bool is_number = text.empty() || (IsThreadIdOrCpu(key) && absl::SimpleAtoi(text, &number) &&
                                          absl::StrCat(number) == text);
  return is_number ? Draft().AlwaysNumber(any::kInt, number) : TextValue(text);
}

}  // namespace

Draft TextValue(absl::string_view text) { return Draft().Bytes(any::kString, ValidUtf8(text)); }

Draft KeyValue(absl::string_view key, const Draft& value) {
  return Draft().Bytes(key_value::kKey, ValidUtf8(key)).Child(key_value::kValue, value);
}

TableWriter::TableWriter(const Profile& source)
    : source_(source),
      runs_(source, ir::JOINED | ir::INLINED),
      locations_(runs_.examples().size() + 1),
      stacks_(source.stack_count()) {
  const Draft no_link = Draft()
                            .Bytes(link::kTraceId, std::string(16, '\0'))
                            .Bytes(link::kSpanId, std::string(8, '\0'));
  for (int table = 1; table <= dictionary::kStacks; ++table)
    IndexOf(table, table == dictionary::kLinks ? no_link.bytes() : "");
}

uint64_t TableWriter::IndexOf(int table, const std::string& row) {
  auto& [rows, indexes] = tables_[table];
  const auto [entry, added] = indexes.try_emplace(row, indexes.size());
  if (added) rows.Bytes(table, row);
  return entry->second;
}

uint64_t TableWriter::AttributeIndex(absl::string_view key, const Draft& value,
                                     absl::string_view unit) {
  return IndexOf(dictionary::kAttributes, Draft()
                                              .Number(attribute::kKey, StringIndex(key))
                                              .Child(attribute::kValue, value)
                                              .Number(attribute::kUnit, StringIndex(unit))
                                              .bytes());
}

uint64_t TableWriter::MappingIndex(MappingId id) {
  const ir::Mapping& from = source_.mapping(id);
  Draft row;
  row.Number(mapping::kStart, from.memory_start())
      .Number(mapping::kLimit, from.memory_limit())
      .Number(mapping::kOffset, from.file_offset())
      .Number(mapping::kFile, StringIndex(source_.string(from.file())));
  if (const absl::string_view build_id = source_.string(from.build_id()); !build_id.empty()) {
    const size_t colon = build_id.find(':');
    const absl::string_view kind = colon == build_id.npos ? "gnu" : build_id.substr(0, colon);
    row.Numbers(mapping::kAttributes, {AttributeIndex(absl::StrCat(kBuildIdKey, kind),
                                                      TextValue(build_id.substr(colon + 1)))});
  }
  return IndexOf(dictionary::kMappings, row.bytes());
}

uint64_t TableWriter::LocationIndex(StackId run) {
  uint64_t& index = locations_[runs_.id(run)];
  if (index != 0) return index;
  const Location innermost = source_.location(source_.leaf(run));
  Draft row;
  row.Number(location::kMapping, MappingIndex(innermost.mapping))
      .Number(location::kAddress, innermost.address);
  for (StackId at = run; at != runs_.rest(run); at = source_.parent(at)) {
    const Location frame = source_.location(source_.leaf(at));
    if (frame.function == 0) continue;
    const Function from = source_.function(frame.function);
    Draft named;
    named.Number(function::kName, StringIndex(source_.string(from.name)))
        .Number(function::kSystemName, StringIndex(source_.string(from.system_name)));
    named.Number(function::kFile, StringIndex(source_.string(from.file)))
        .Number(function::kStartLine, from.start_line);
    row.Child(location::kLines,
              Draft()
                  .Number(line::kFunction, IndexOf(dictionary::kFunctions, named.bytes()))
                  .Number(line::kLine, frame.line)
                  .Number(line::kColumn, frame.column));
  }
  if ((innermost.marks & ir::KERNEL) != 0)
    row.Numbers(location::kAttributes, {AttributeIndex(kFrameTypeKey, TextValue("kernel"))});
  return index = IndexOf(dictionary::kLocations, row.bytes());
}

uint64_t TableWriter::StackIndex(StackId id) {
  if (stacks_[id] != 0) return stacks_[id];
  std::vector<uint64_t> indexes;
  for (StackId run = id; run != 0; run = runs_.rest(run)) indexes.push_back(LocationIndex(run));
  return stacks_[id] =
             IndexOf(dictionary::kStacks, Draft().Numbers(stack::kLocations, indexes).bytes());
}

TableWriter::Placement TableWriter::Place(LabelSetId id) {
  Placement placement;
  const std::string trace = IdBytes(source_.LabelText(id, kTraceLabel), 16);
  const std::string span = IdBytes(source_.LabelText(id, kSpanLabel), 8);
  if (!trace.empty() && !span.empty())
    placement.link =
        IndexOf(dictionary::kLinks,
                Draft().Bytes(link::kTraceId, trace).Bytes(link::kSpanId, span).bytes());
  std::map<absl::string_view, std::vector<Label>> by_key;
  for (const Label& label : source_.labels(id)) by_key[source_.string(label.key)].push_back(label);
  for (const auto& [own_key, labels] : by_key) {
    absl::string_view key = own_key;
    if (placement.link != 0 && (key == kTraceLabel || key == kSpanLabel)) continue;
    for (const auto& [label, known] : kAttributeOfLabel) key = key == label ? known : key;
    // A key may stand only once.
    Draft all;
    for (const Label& label : labels) all.Child(list::kValues, ValueOfLabel(source_, label));
    const Draft value =
        labels.size() == 1 ? ValueOfLabel(source_, labels[0]) : Draft().Child(any::kArray, all);
    if (IsResourceKey(key) || absl::ConsumePrefix(&key, kResourcePrefix)) {
      placement.resource.Child(resource::kAttributes, KeyValue(key, value));
    } else {
      placement.attributes.push_back(AttributeIndex(key, value, source_.string(labels[0].unit)));
    }
  }
  return placement;
}

Draft TableWriter::Finish() const {
  std::string rows;
  for (const Table& table : tables_) rows += table.rows.bytes();
  return Draft().Bytes(data::kDictionary, rows);
}

}  // namespace profconv::otlp
