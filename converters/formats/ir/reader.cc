#include "converters/formats/ir/reader.h"

#include <google/protobuf/io/coded_stream.h>

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/protobuf/wire.h"
#include "converters/formats/ir/framing.h"
#include "converters/formats/ir/writer.h"

namespace profconv::pcir {
namespace {

// A number of one byte takes up to eight in its column, which keeps room for growth too.
constexpr size_t kBytesPerStoredByte = 8;

// The view lasts until the input is next used.
absl::StatusOr<absl::string_view> Take(Input& input, size_t size) {
  ASSIGN_OR_RETURN(const absl::string_view bytes, input.Peek(size));
  if (bytes.size() < size) return InputError("the IR is cut short: its end record is missing");
  input.Skip(size);
  return bytes;
}

absl::StatusOr<uint32_t> TakeNumber(Input& input) {
  ASSIGN_OR_RETURN(const absl::string_view bytes, Take(input, 4));
  uint32_t number = 0;
  for (int i = 3; i >= 0; --i) number = number << 8 | static_cast<uint8_t>(bytes[i]);
  return number;
}

// A file may leave out a column that is all zero, and a table that has only its row 0.
void FillOmitted(ir::Profile& profile) {
  const auto fill = [](int rows, auto*... columns) {
    ((columns->empty() ? columns->Resize(rows, 0) : void()), ...);
  };
  if (profile.mappings().empty()) profile.add_mappings();
  ir::Functions& functions = *profile.mutable_functions();
  fill(1, functions.mutable_name());
  fill(functions.name_size(), functions.mutable_system_name(), functions.mutable_file(),
       functions.mutable_start_line(), functions.mutable_start_column());
  ir::Locations& locations = *profile.mutable_locations();
  fill(1, locations.mutable_function());
  fill(locations.function_size(), locations.mutable_mapping(), locations.mutable_address(),
       locations.mutable_line(), locations.mutable_column(), locations.mutable_marks());
  fill(1, profile.mutable_stacks()->mutable_parent(), profile.mutable_stacks()->mutable_location());
  ir::LabelSets& labels = *profile.mutable_label_sets();
  fill(1, labels.mutable_end());
  fill(labels.key_size(), labels.mutable_text(), labels.mutable_number(), labels.mutable_unit());
  fill(profile.samples().stack_size(), profile.mutable_samples()->mutable_labels());
}

}  // namespace

Match Detect(absl::string_view head) {
  return absl::StartsWith(head, kMagic.substr(0, 5)) ? Match::kCertain : Match::kNo;
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  ASSIGN_OR_RETURN(const absl::string_view magic, Take(input, kMagic.size()));
  if (magic != kMagic)
    return InputError("the IR's magic number is wrong; was the file copied as text?");
  ASSIGN_OR_RETURN(const uint32_t version, TakeNumber(input));
  if (version != kVersion) {
    return InputError(absl::StrCat("the IR has version ", version,
                                   ", and this profconv reads version ", kVersion));
  }
  ir::Profile profile;
  MemoryCharge charge(&context.memory);
  size_t stored = 0;
  for (int64_t frame = 1;; ++frame) {
    ASSIGN_OR_RETURN(const uint32_t size, TakeNumber(input));
    if (size == kEnd) break;
    if (size > kMaxIrFrameBytes) {
      return InputError(absl::StrCat("message ", frame, " of the IR is larger than ",
                                     kMaxIrFrameBytes >> 20, " MiB"));
    }
    ASSIGN_OR_RETURN(const absl::string_view bytes, Take(input, size));
    RETURN_IF_ERROR(charge.Set(Profile::RowBytes(profile) + kBytesPerStoredByte * (stored += size) +
                               protobuf::ParsedSizeBound(bytes, ir::Profile::kStringsFieldNumber)));
    google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(bytes.data()),
                                                  static_cast<int>(size));
    if (!profile.MergeFromCodedStream(&stream) || !stream.ConsumedEntireMessage()) {
      return InputError(absl::StrCat("message ", frame, " of the IR is damaged"));
    }
  }
  ASSIGN_OR_RETURN(const absl::string_view rest, input.Peek(1));
  if (!rest.empty())
    return InputError("data follows the end of the IR; to merge files, name each as an input");
  FillOmitted(profile);
  return Profile(std::move(profile));
}

}  // namespace profconv::pcir

namespace profconv {

Format IrFormat() {
  return {.name = "ir",
          .description = "profconv's own format, which keeps all that any other has",
          .output_extensions = {".pcir"},
          .reader = BinaryReader{pcir::Detect, pcir::Read},
          .writer = Writer{.needs = Detail::All(),
                           .keeps = Keeps::Everything(),
                           .binary = true,

                           .write = pcir::Write},
          .leaves_addresses = true};
}

}  // namespace profconv
