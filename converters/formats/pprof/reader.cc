#include "converters/formats/pprof/reader.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/protobuf/wire.h"
#include "converters/formats/pprof/sample_reader.h"
#include "converters/formats/pprof/table_reader.h"
#include "converters/formats/pprof/writer.h"
#include "converters/model/builder.h"
#include "profconv/pprof.pb.h"

namespace profconv::pprof {
namespace {

namespace wire = pprof_wire;
using protobuf::Field;
using protobuf::kBytes;

constexpr size_t kBlockBytes = size_t{128} << 10;  // Of samples, for one thread at a time.

// Null unless the field is a row of a large table.
std::vector<absl::string_view>* RowsOf(const Field& field, Tables& tables) {
  if (field.type != kBytes) return nullptr;
  if (field.number == wire::Profile::kStringTableFieldNumber) return &tables.strings;
  if (field.number == wire::Profile::kFunctionFieldNumber) return &tables.functions;
  return field.number == wire::Profile::kLocationFieldNumber ? &tables.locations : nullptr;
}

// Sorts the fields of a file into its tables and blocks of samples.
absl::Status SortFields(absl::string_view file, Tables& tables,
                        std::vector<absl::string_view>& blocks, MemoryCharge& charge) {
  // A row of two bytes takes a view, and places in the indexes and the builder's tables.
  constexpr size_t kRowBytes = 120;
  size_t uncharged = 0;
  std::string others;
  Field field;
  for (absl::string_view rest = file; !rest.empty();) {
    const char* start = rest.data();
    if (!TakeField(rest, field))
      return Invalid(absl::StrCat("it is cut short or damaged at byte ", start - file.data()));
    if (IsSample(field)) {
      if (blocks.empty() || blocks.back().size() >= kBlockBytes) blocks.emplace_back(start, 0);
      blocks.back() = {blocks.back().data(),
                       static_cast<size_t>(rest.data() - blocks.back().data())};
    } else if (std::vector<absl::string_view>* rows = RowsOf(field, tables)) {
      rows->push_back(field.bytes);
      // A location may hold many lines, of four bytes each.
      const size_t lines = rows == &tables.locations ? field.bytes.size() / 4 : 0;
      uncharged += kRowBytes + lines * sizeof(Location);
      if (uncharged > kBlockBytes) RETURN_IF_ERROR(charge.Add(std::exchange(uncharged, 0)));
    } else {
      others.append(start, rest.data());
    }
  }
  RETURN_IF_ERROR(
      charge.Add(protobuf::ParsedSizeBound(others, wire::Profile::kStringTableFieldNumber)));
  return tables.rest.ParseFromString(others) ? absl::OkStatus() : Invalid("a table is damaged");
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
      std::any_of(head.begin(), head.end(), [](unsigned char c) { return c < '\t'; });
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
  Tables tables;
  std::vector<absl::string_view> blocks;
  RETURN_IF_ERROR(SortFields(file, tables, blocks, charge));

  ProfileBuilder builder(Detail::All(), &context.memory);
  TableReader reader(tables, builder);
  RETURN_IF_ERROR(reader.Read());
  RETURN_IF_ERROR(ReadSamples(blocks, reader, builder, context.threads));
  RETURN_IF_ERROR(reader.Finish());
  return std::move(builder).Finish();
}

}  // namespace profconv::pprof

namespace profconv {

Format PprofFormat() {
  return {.name = "pprof",
          .description = "the protocol buffer of pprof, which speedscope opens too",
          .output_extensions = {".pb.gz", ".pprof", ".pb"},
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
                           .write = pprof::Write},
          .leaves_addresses = true};
}

Format PgoFormat() {
  Writer writer = *PprofFormat().writer;
  writer.needs_inlined_calls = true;
  writer.keeps.functions = Keeps::Functions::kAll;  // The compiler knows no qualified names.
  writer.write = pprof::WriteForCompiler;
  return {.name = "pgo",
          .description = "pprof with inlined calls as Go's compiler expects them",
          .output_extensions = {".pgo"},
          .writer = writer};
}

}  // namespace profconv
