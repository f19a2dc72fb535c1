// Reads OpenTelemetry's profiles, in the ways that they are saved. Each message has its own tables.
//
//   file  = message | frame* | JSON*     the last two are from the Collector's file exporter
//   frame = length message               4 bytes, big-endian. The message may be zstd, or JSON
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/json/stream.h"
#include "converters/formats/otlp/importer.h"
#include "converters/formats/otlp/json.h"
#include "converters/formats/otlp/writer.h"
#include "converters/io/compression.h"
#include "converters/plugin/format.h"

namespace profconv::otlp {
namespace {

constexpr size_t kLengthBytes = 4;

// The number and the content of the first field, if it holds a message. `head` may end inside it.
uint64_t TakeStartOfField(absl::string_view& head, absl::string_view& content) {
  uint64_t tag = 0;
  uint64_t size = 0;
  if (!protobuf::TakeVarint(head, tag) || (tag & 7) != protobuf::kBytes ||
      !protobuf::TakeVarint(head, size))
    return 0;
  content = head.substr(0, size);
  head.remove_prefix(content.size());
  return tag >> 3;
}

// pprof has the same two fields at its top, but numbers inside them.
bool StartsAsMessage(absl::string_view head) {
  absl::string_view outer;
  absl::string_view inner;
  const uint64_t first = TakeStartOfField(head, outer);
  uint64_t number = TakeStartOfField(outer, inner);
  if (first == data::kDictionary) {
    if (number == 0 || number > dictionary::kStacks ||
        (number != dictionary::kLinks &&
         inner.find_first_not_of(absl::string_view("\0\x08\x10\x18\x20", 5)) != inner.npos))
      return false;
    while (number != 0 && number < dictionary::kLinks && !outer.empty())
      number = TakeStartOfField(outer, inner);
    return number >= dictionary::kLinks || (number != 0 && head.empty());
  }
  if (number == resource_profiles::kResource) number = TakeStartOfField(outer, inner);
  if (first != data::kResourceProfiles || number != resource_profiles::kScopeProfiles) return false;
  number = TakeStartOfField(inner, outer);
  return number == scope_profiles::kScope || number == scope_profiles::kProfiles;
}

bool IsFramed(absl::string_view head) {
  if (head.size() <= kLengthBytes || static_cast<uint8_t>(head[0]) >= '\t') return false;
  head.remove_prefix(kLengthBytes);
  return StartsAsMessage(head) || absl::StartsWith(head, "\x28\xb5\x2f\xfd") ||
         absl::StartsWith(head, "{\"resourceProfiles\"");
}

absl::Status InMessage(int64_t number, const absl::Status& status) {
  return status.ok() || number == 1
             ? status
             : InputError(absl::StrCat("in message ", number, ", ", status.message()));
}

absl::Status AddJsonMessages(Input& input, MemoryBudget& memory, Importer& importer) {
  json::Stream stream(input, memory);
  for (int64_t number = 1; number == 1 || stream.At('{'); ++number) {
    const absl::StatusOr<std::string> bytes = WireOfJson(stream);
    RETURN_IF_ERROR(
        InMessage(number, bytes.ok() ? importer.Add(*bytes, kCurrentLayout) : bytes.status()));
  }
  return stream.ExpectEnd();
}

// `unpacked` grows with each frame that is compressed, which bounds the time as well.
absl::Status AddFrame(Input& input, const ReadContext& context, MemoryCharge& unpacked,
                      Importer& importer) {
  ASSIGN_OR_RETURN(absl::string_view frame, input.Peek(kLengthBytes));
  size_t size = 0;
  for (const char byte : frame) size = size << 8 | static_cast<uint8_t>(byte);
  if (size > kMaxMessageBytes) return InputError("the length of the message is damaged");
  ASSIGN_OR_RETURN(frame, input.Peek(kLengthBytes + size));
  if (frame.size() < kLengthBytes + size) return InputError("the OTLP data is cut short");
  input.Skip(frame.size());
  frame.remove_prefix(kLengthBytes);
  std::string plain;
  if (LooksPacked(frame)) {
    ASSIGN_OR_RETURN(const std::unique_ptr<Input> source, Decompressed(MemorySource(frame)));
    ASSIGN_OR_RETURN(plain, source->ReadAll(kMaxMessageBytes, "the OTLP message", unpacked));
    frame = plain;
  }
  Input text(MemorySource(frame));
  return absl::StartsWith(frame, "{") ? AddJsonMessages(text, context.memory, importer)
                                      : importer.Add(frame, std::nullopt);
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  Importer importer(context);
  MemoryCharge charge(&context.memory);
  ASSIGN_OR_RETURN(absl::string_view head, input.Peek(1));
  if (!head.empty() && static_cast<uint8_t>(head[0]) >= '\t') {
    ASSIGN_OR_RETURN(const std::string bytes,
                     input.ReadAll(kMaxMessageBytes, "the OTLP message", charge));
    RETURN_IF_ERROR(importer.Add(bytes, std::nullopt));
    head = {};
  }
  for (int64_t number = 1; !head.empty(); ++number) {
    RETURN_IF_ERROR(InMessage(number, AddFrame(input, context, charge, importer)));
    ASSIGN_OR_RETURN(head, input.Peek(1));
  }
  return std::move(importer).Finish();
}

absl::StatusOr<Profile> ReadJson(Input& input, const ReadContext& context) {
  Importer importer(context);
  RETURN_IF_ERROR(AddJsonMessages(input, context.memory, importer));
  return std::move(importer).Finish();
}

Match Detect(absl::string_view head) {
  return StartsAsMessage(head) || IsFramed(head) ? Match::kCertain : Match::kNo;
}

Match DetectJson(const json::Outline& outline) {
  const bool has_tables =
      outline.Has("dictionary") && (absl::StrContains(outline.text, "\"mappingTable\"") ||
                                    absl::StrContains(outline.text, "\"stringTable\""));
  return outline.Has("resourceProfiles") || has_tables ? Match::kCertain : Match::kNo;
}

Writer WriterWith(decltype(Writer::write) write, bool binary) {
  return {.needs = Detail::All(),
          .keeps = {.callers = true,
                    .types = Keeps::Types::kAll,
                    .all_labels = true,
                    .times = true,
                    .binaries = true,
                    .negative_weights = Keeps::Negatives::kAll,
                    .fractions = true},
          .binary = binary,
          .write = std::move(write)};
}

}  // namespace

}  // namespace profconv::otlp

namespace profconv {

Format OtlpFormat() {
  return {.name = "otlp",
          .description = "OpenTelemetry's profiles, as one message or as the Collector saves them",
          .input_extensions = {".otlp"},
          .output_extensions = {".otlp"},
          .reader = BinaryReader{otlp::Detect, otlp::Read},
          .writer = otlp::WriterWith(otlp::Write, /*binary=*/true),
          .leaves_addresses = true};
}

Format OtlpJsonFormat() {
  return {.name = "otlp-json",
          .description = "OpenTelemetry's profiles as JSON, with a message on each line",
          .input_extensions = {".json"},
          .reader = JsonReader{otlp::DetectJson, otlp::ReadJson},
          .writer = otlp::WriterWith(otlp::WriteJson, /*binary=*/false),
          .leaves_addresses = true};
}

}  // namespace profconv
