#include "converters/formats/pprof/reader.h"

#include <google/protobuf/arena.h>

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/protobuf/wire.h"
#include "converters/formats/pprof/units.h"
#include "converters/formats/pprof/writer.h"
#include "converters/model/builder.h"
#include "profconv/pprof.pb.h"

namespace profconv::pprof {
namespace {

namespace wire = pprof_wire;
using protobuf::Field;
using protobuf::kBytes;

absl::Status Invalid(absl::string_view cause) {
  return InputError(absl::StrCat("invalid pprof data: ", cause));
}

// From a file's ids, which are nearly always 1, 2, 3..., to something that is not 0.
class IdMap {
 public:
  explicit IdMap(int size) : dense_(size + 1) {}

  // False if the id is 0 or taken.
  bool Set(uint64_t id, uint32_t value) {
    uint32_t& slot = id < dense_.size() ? dense_[id] : sparse_[id];
    return id != 0 && std::exchange(slot, value) == 0;
  }

  uint32_t Get(uint64_t id) const {
    if (id < dense_.size()) return dense_[id];
    const auto it = sparse_.find(id);
    return it != sparse_.end() ? it->second : 0;
  }

 private:
  std::vector<uint32_t> dense_;
  absl::flat_hash_map<uint64_t, uint32_t> sparse_;
};

class Decoder {
 public:
  // `tables` is all of the file but its samples.
  Decoder(const wire::Profile& tables, MemoryBudget& memory)
      : tables_(tables),
        builder_(Detail::All(), &memory),
        strings_(tables.string_table_size()),
        mappings_(tables.mapping_size()),
        functions_(tables.function_size()),
        locations_(tables.location_size()) {}

  absl::Status ReadTables() {
    if (strings_.empty() || !tables_.string_table(0).empty()) {
      return Invalid("the string table is missing, or does not start with the empty string");
    }
    builder_.ReserveStrings(tables_.function_size());
    if (tables_.sample_type().empty()) return Invalid("there is no sample type");
    for (const wire::ValueType& type : tables_.sample_type()) {
      absl::string_view unit = builder_.profile().string(String(type.unit()));
      const uint32_t decimals = TakeDecimals(unit);
      const int index =
          builder_.AddSampleType(builder_.profile().string(String(type.type())), unit);
      builder_.sample_type(index).set_decimals(decimals);
    }
    RETURN_IF_ERROR(builder_.status());
    ReadMetadata();
    for (const wire::Mapping& mapping : tables_.mapping()) RETURN_IF_ERROR(ReadMapping(mapping));
    for (const wire::Function& function : tables_.function()) {
      const FunctionId id =
          builder_.InternFunction({String(function.name()), String(function.system_name()),
                                   String(function.filename()), function.start_line()});
      if (!functions_.Set(function.id(), id)) return Invalid("a function's id is 0 or repeated");
    }
    for (const wire::Location& location : tables_.location())
      RETURN_IF_ERROR(ReadLocation(location));
    return absl::OkStatus();
  }

  absl::Status ReadSample(absl::string_view message) {
    sample_frames_.clear();
    values_.clear();
    labels_.clear();
    for (Field field; !message.empty();) {
      if (!TakeField(message, field)) return Invalid("a sample is damaged");
      if (field.number == wire::Sample::kLocationIdFieldNumber) {
        if (!ForEachNumber(field, [&](uint64_t id) { return AppendFrames(id); })) {
          return Invalid(sample_frames_.size() > kMaxStackFrames
                             ? absl::StrCat("a stack has more than ", kMaxStackFrames, " frames")
                             : "a sample refers to a location that does not exist");
        }
      } else if (field.number == wire::Sample::kValueFieldNumber) {
        const auto take = [&](uint64_t value) {
          values_.push_back(static_cast<int64_t>(value));
          return values_.size() <= kMaxSampleTypes;
        };
        if (!ForEachNumber(field, take)) return Invalid("a sample's values are damaged");
      } else if (field.number == wire::Sample::kLabelFieldNumber) {
        if (!label_.ParseFromArray(field.bytes.data(), static_cast<int>(field.bytes.size()))) {
          return Invalid("a label is damaged");
        }
        labels_.push_back(
            {String(label_.key()), String(label_.str()), label_.num(), String(label_.num_unit())});
      }
    }
    if (static_cast<int>(values_.size()) != tables_.sample_type_size()) {
      return Invalid(absl::StrCat("a sample has ", values_.size(), " values for ",
                                  tables_.sample_type_size(), " sample types"));
    }
    StackId stack = 0;
    for (auto frame = sample_frames_.rbegin(); frame != sample_frames_.rend(); ++frame) {
      stack = builder_.Push(stack, *frame);
    }
    const SampleId sample = builder_.NewSample(stack, builder_.InternLabels(labels_));
    for (size_t type = 0; type < values_.size(); ++type)
      builder_.Add(sample, static_cast<int>(type), values_[type]);
    return builder_.status();
  }

  absl::StatusOr<Profile> Finish() {
    if (bad_string_) return Invalid("a string index is out of range; the file may be cut short");
    return std::move(builder_).Finish();
  }

 private:
  StringId String(int64_t index) {
    if (static_cast<uint64_t>(index) >= strings_.size()) {
      bad_string_ = true;
      return 0;
    }
    StringId& id = strings_[index];
    if (id == 0) id = builder_.InternString(tables_.string_table(static_cast<int>(index)));
    return id;
  }

  void ReadMetadata() {
    ir::Metadata& metadata = builder_.metadata();
    metadata.set_default_sample_type(String(tables_.default_sample_type()));
    metadata.set_time_nanos(tables_.time_nanos());
    metadata.set_duration_nanos(tables_.duration_nanos());
    metadata.set_period(tables_.period());
    metadata.set_period_type(String(tables_.period_type().type()));
    metadata.set_period_unit(String(tables_.period_type().unit()));
    for (const int64_t comment : tables_.comment()) metadata.add_comments(String(comment));
    metadata.set_drop_frames(String(tables_.drop_frames()));
    metadata.set_keep_frames(String(tables_.keep_frames()));
    metadata.set_doc_url(String(tables_.doc_url()));
  }

  absl::Status ReadMapping(const wire::Mapping& from) {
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
    mapping.set_main(&from == &tables_.mapping(0));
    if (mappings_.Set(from.id(), builder_.InternMapping(mapping))) return absl::OkStatus();
    return Invalid("a mapping's id is 0 or repeated");
  }

  absl::Status ReadLocation(const wire::Location& from) {
    const Location host{.mapping = mappings_.Get(from.mapping_id()),
                        .address = from.address(),
                        .marks = from.is_folded() ? uint32_t{ir::FOLDED} : 0U};
    if (!locations_.Set(from.id(), frames_.size()))
      return Invalid("a location's id is 0 or repeated");
    for (int i = 0; i < from.line_size(); ++i) {
      Location location = host;
      location.function = functions_.Get(from.line(i).function_id());
      if (location.function == 0) return Invalid("a line refers to a function that does not exist");
      location.line = from.line(i).line();
      location.column = from.line(i).column();
      if (i + 1 < from.line_size()) location.marks |= ir::INLINED | ir::JOINED;
      frames_.push_back(builder_.InternLocation(location));
    }
    if (from.line().empty()) frames_.push_back(builder_.InternLocation(host));
    frames_.push_back(0);
    return absl::OkStatus();
  }

  bool AppendFrames(uint64_t location_id) {
    uint32_t at = locations_.Get(location_id);
    if (at == 0) return false;
    for (; frames_[at] != 0; ++at) sample_frames_.push_back(frames_[at]);
    return sample_frames_.size() <= kMaxStackFrames;
  }

  const wire::Profile& tables_;
  ProfileBuilder builder_;
  std::vector<StringId> strings_;
  bool bad_string_ = false;
  IdMap mappings_;
  IdMap functions_;
  IdMap locations_;                    // To a place in frames_.
  std::vector<LocationId> frames_{0};  // For each location, its frames and a 0.
  // Of the current sample.
  std::vector<LocationId> sample_frames_;
  std::vector<int64_t> values_;
  std::vector<Label> labels_;
  wire::Label label_;
};

bool IsSample(const Field& field) {
  return field.number == wire::Profile::kSampleFieldNumber && field.type == kBytes;
}

bool IsMessage(absl::string_view bytes) {
  for (Field field; !bytes.empty();) {
    if (!TakeField(bytes, field) || field.number > 15) return false;
  }
  return true;
}

}  // namespace

// The format has no magic number. But text does not get far as its fields, nested ones least.
Match Detect(absl::string_view head) {
  constexpr int kEnoughMessages = 16;
  int messages = 0;
  const bool has_small_bytes =
      std::any_of(head.begin(), head.end(), [](char c) { return c >= 0 && c < '\t'; });
  for (Field field; has_small_bytes && messages < kEnoughMessages && TakeField(head, field);) {
    const bool is_message = field.number <= wire::Profile::kFunctionFieldNumber ||
                            field.number == wire::Profile::kPeriodTypeFieldNumber;
    if (field.number > 31 || (is_message && (field.type != kBytes || !IsMessage(field.bytes))))
      return Match::kNo;
    // A writer may put all its strings first.
    const bool first_string = field.number == wire::Profile::kStringTableFieldNumber &&
                              field.type == kBytes && field.bytes.empty();
    messages += first_string || (is_message && !field.bytes.empty()) ? 1 : 0;
  }
  return messages > 0 ? Match::kLikely : Match::kNo;
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  MemoryCharge charge(&context.memory);
  ASSIGN_OR_RETURN(const std::string file,
                   input.ReadAll(kMaxMessageBytes, "the pprof message", charge));
  // Fields come in any order, so the tables are read in a first pass and the samples in a second.
  std::string table_bytes;
  Field field;
  for (absl::string_view rest = file; !rest.empty();) {
    const char* start = rest.data();
    if (!TakeField(rest, field))
      return Invalid(absl::StrCat("it is cut short or damaged at byte ", start - file.data()));
    if (!IsSample(field)) table_bytes.append(start, rest.data());
  }
  RETURN_IF_ERROR(
      charge.Add(protobuf::ParsedSizeBound(table_bytes, wire::Profile::kStringTableFieldNumber)));
  google::protobuf::Arena arena;
  auto& tables = *google::protobuf::Arena::CreateMessage<wire::Profile>(&arena);
  if (!tables.ParseFromString(table_bytes)) return Invalid("a table is damaged");

  Decoder decoder(tables, context.memory);
  RETURN_IF_ERROR(decoder.ReadTables());
  for (absl::string_view rest = file; TakeField(rest, field);) {
    if (IsSample(field)) RETURN_IF_ERROR(decoder.ReadSample(field.bytes));
  }
  return decoder.Finish();
}

}  // namespace profconv::pprof

namespace profconv {

Format PprofFormat() {
  return {.name = "pprof",
          .description = "the protocol buffer of pprof, which speedscope opens too",
          .output_extensions = {".pb.gz", ".pprof", ".pb", ".pgo"},
          .reader = BinaryReader{pprof::Detect, pprof::Read},
          .writer = Writer{.needs = Detail::AllButOrder(),
                           .keeps = {.callers = true,
                                     .types = Keeps::Types::kAll,
                                     .all_labels = true,
                                     .binaries = true,
                                     .negative_weights = Keeps::Negatives::kAll,
                                     .fractions = true,
                                     .drop_frames = true},
                           .binary = true,
                           .for_viewer = true,
                           .write = pprof::Write}};
}

}  // namespace profconv
