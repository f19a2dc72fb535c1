#include "converters/formats/pprof/table_writer.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/common/protobuf/encoder.h"
#include "converters/common/protobuf/wire.h"
#include "converters/common/values/decimal_units.h"
#include "converters/model/meaning.h"

namespace profconv::pprof {
namespace {

constexpr size_t kRowsInRun = 8192;

// pprof heads its output with the first mapping. Text does not say which is the program, so it is
// the binary with the most frames, libraries and the kernel aside.
MappingId MainMapping(const Profile& profile) {
  std::vector<uint32_t> frames(profile.mapping_count());
  for (const MappingId id : profile.data().locations().mapping()) ++frames[id];
  const auto merit = [&](MappingId id) {
    const absl::string_view file = profile.string(profile.mapping(id).file());
    const bool is_program = absl::StartsWith(file, "/") && !absl::StrContains(file, ".so") &&
                            !absl::EndsWith(file, ".map") && !absl::StrContains(file, "vmlinux");
    return std::tuple(profile.mapping(id).main(), is_program,
                      !absl::StartsWith(file, "[") && !absl::StrContains(file, ".so"), frames[id]);
  };
  MappingId best = 0;
  for (MappingId id = 1; id < profile.mapping_count(); ++id) {
    if (best == 0 || merit(id) > merit(best)) best = id;
  }
  return best;
}

}  // namespace

// The addresses of perf.data are offsets, and pprof takes a mapping that starts at 0 for a kernel.
uint64_t TableWriter::ShiftOf(MappingId id) const {
  constexpr uint64_t kUsualStart = 0x400000;
  const ir::Mapping& mapping = profile_.mapping(id);
  return is_from_pprof_ || mapping.memory_start() != 0 || mapping.memory_limit() == 0 ||
                 mapping.memory_limit() > UINT32_MAX
             ? 0
             : kUsualStart;
}

TableWriter::TableWriter(const Profile& profile, const LocationIds& locations)
    : profile_(profile),
      locations_(locations),
      is_from_pprof_(profile.string(profile.metadata().source_format()) == "pprof"),
      string_indices_(profile.string_count()),
      mapping_ids_(profile.mapping_count()),
      function_ids_(profile.function_count()) {
  AddMetadata();
  if (const MappingId main = MainMapping(profile); main != 0) AddMapping(main);
  for (MappingId id = 1; id < profile.mapping_count(); ++id) AddMapping(id);
  for (const StackId stack : locations.examples()) AddUsesOfLocation(stack);
}

int64_t TableWriter::String(StringId id) {
  if (string_indices_[id] != 0 || profile_.string(id).empty()) return string_indices_[id];
  strings_.push_back(profile_.string(id));
  return string_indices_[id] = strings_.size() - 1;
}

int64_t TableWriter::NewString(std::string text) {
  strings_.push_back(new_strings_.emplace_back(std::move(text)));
  return std::ssize(strings_) - 1;
}

void TableWriter::AddMetadata() {
  for (const ir::SampleType& type : profile_.data().sample_types()) {
    pprof_wire::ValueType& added = *head_.add_sample_type();
    added.set_type(String(type.name()));
    added.set_unit(type.decimals() == 0 ? String(type.unit())
                                        : NewString(UnitWithDecimals(profile_.string(type.unit()),
                                                                     type.decimals())));
  }
  const ir::Metadata& metadata = profile_.metadata();
  tail_.set_default_sample_type(String(metadata.default_sample_type()));
  tail_.set_time_nanos(metadata.time_nanos());
  tail_.set_duration_nanos(metadata.duration_nanos());
  tail_.set_period(metadata.period());
  if (metadata.period_type() != 0 || metadata.period_unit() != 0) {
    tail_.mutable_period_type()->set_type(String(metadata.period_type()));
    tail_.mutable_period_type()->set_unit(String(metadata.period_unit()));
  }
  for (const StringId comment : metadata.comments()) tail_.add_comment(String(comment));
  for (std::string& caveat : Caveats(profile_)) tail_.add_comment(NewString(std::move(caveat)));
  // pprof shows a comment that starts with "#" only on request, with -comments.
  for (const StringId line : metadata.source_header()) {
    const absl::string_view text = profile_.string(line);
    tail_.add_comment(NewString(absl::StrCat(absl::StartsWith(text, "#") ? "" : "# ", text)));
  }
  for (const ir::DeclaredCount& count : metadata.declared()) {
    tail_.add_comment(
        NewString(absl::StrCat("# ", profile_.string(count.name()), ": ", count.count())));
  }
  tail_.set_drop_frames(String(metadata.drop_frames()));
  tail_.set_keep_frames(String(metadata.keep_frames()));
  tail_.set_doc_url(String(metadata.doc_url()));
}

void TableWriter::AddMapping(MappingId id) {
  if (mapping_ids_[id] != 0) return;
  const ir::Mapping& from = profile_.mapping(id);
  pprof_wire::Mapping& mapping = *head_.add_mapping();
  mapping.set_id(mapping_ids_[id] = head_.mapping_size());
  mapping.set_filename(String(from.file()));
  mapping.set_build_id(String(from.build_id()));
  mapping.set_memory_start(from.memory_start() + ShiftOf(id));
  mapping.set_memory_limit(from.memory_limit() + ShiftOf(id));
  mapping.set_file_offset(from.file_offset());
  mapping.set_has_functions(from.has_functions() || id == 0);
  mapping.set_has_filenames(from.has_files());
  mapping.set_has_line_numbers(from.has_lines());
  mapping.set_has_inline_frames(from.has_inline_frames());
}

void TableWriter::AddFunction(FunctionId id) {
  if (id == 0 || function_ids_[id] != 0) return;
  functions_.push_back(id);
  function_ids_[id] = functions_.size();
  const Function function = profile_.function(id);
  for (const StringId text : {function.name, function.system_name, function.file}) String(text);
}

void TableWriter::AddUsesOfLocation(StackId stack) {
  const ir::Locations& frames = profile_.data().locations();
  // Without any mapping pprof warns, so frames from text get a nameless one. A pprof file that had
  // none stays as it was.
  if (mapping_ids_[0] == 0 && frames.mapping(static_cast<int>(profile_.leaf(stack))) == 0 &&
      !is_from_pprof_)
    AddMapping(0);
  for (const StackId rest = locations_.rest(stack); stack != rest; stack = profile_.parent(stack))
    AddFunction(frames.function(static_cast<int>(profile_.leaf(stack))));
}

void TableWriter::WriteTables(Output& out) const {
  const auto write_rows = [&](size_t count, auto encode) {
    out.WriteInParallel(
        count, kRowsInRun,
        [this, encode, message = protobuf::Encoder()](size_t row, std::string& bytes) mutable {
          (this->*encode)(row, message);
          message.MoveTo(bytes);
        });
  };
  out.Write(head_.SerializeAsString());
  write_rows(locations_.examples().size(), &TableWriter::EncodeLocation);
  write_rows(functions_.size(), &TableWriter::EncodeFunction);
  out.Write(tail_.SerializeAsString());
}

void TableWriter::WriteStrings(Output& out) const {
  out.WriteInParallel(strings_.size(), kRowsInRun, [this](size_t row, std::string& bytes) {
    protobuf::AppendBytesField(pprof_wire::Profile::kStringTableFieldNumber,
                               ValidUtf8(strings_[row]), bytes);
  });
}

void TableWriter::EncodeLocation(size_t row, protobuf::Encoder& message) const {
  using Wire = pprof_wire::Location;
  StackId stack = locations_.examples()[row];
  const Location innermost = profile_.location(profile_.leaf(stack));
  const size_t start = message.Open(pprof_wire::Profile::kLocationFieldNumber);
  message.AddField(Wire::kIdFieldNumber, row + 1);
  message.AddField(Wire::kMappingIdFieldNumber, mapping_ids_[innermost.mapping]);
  message.AddField(Wire::kAddressFieldNumber, innermost.address + ShiftOf(innermost.mapping));
  for (const StackId rest = locations_.rest(stack); stack != rest; stack = profile_.parent(stack)) {
    const Location frame = profile_.location(profile_.leaf(stack));
    if (frame.function == 0) continue;
    const size_t line = message.Open(Wire::kLineFieldNumber);
    message.AddField(pprof_wire::Line::kFunctionIdFieldNumber, function_ids_[frame.function]);
    message.AddField(pprof_wire::Line::kLineFieldNumber, frame.line);
    message.AddField(pprof_wire::Line::kColumnFieldNumber, frame.column);
    message.Close(line);
  }
  message.AddField(Wire::kIsFoldedFieldNumber, (innermost.marks & ir::FOLDED) != 0 ? 1 : 0);
  message.Close(start);
}

void TableWriter::EncodeFunction(size_t row, protobuf::Encoder& message) const {
  using Wire = pprof_wire::Function;
  const Function function = profile_.function(functions_[row]);
  const size_t start = message.Open(pprof_wire::Profile::kFunctionFieldNumber);
  message.AddField(Wire::kIdFieldNumber, row + 1);
  message.AddField(Wire::kNameFieldNumber, string_indices_[function.name]);
  message.AddField(Wire::kSystemNameFieldNumber, string_indices_[function.system_name]);
  message.AddField(Wire::kFilenameFieldNumber, string_indices_[function.file]);
  message.AddField(Wire::kStartLineFieldNumber, function.start_line);
  message.Close(start);
}

}  // namespace profconv::pprof
