#include "converters/formats/jfr/chunk.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"

namespace profconv::jfr {
namespace {

constexpr uint64_t kMetadataEvent = 0;
constexpr uint64_t kCheckpointEvent = 1;
constexpr size_t kMaxVarintBytes = 9;
constexpr size_t kBufferBytes = size_t{256} << 10;
// For the budget: what one byte of metadata may become.
constexpr size_t kMetadataBytesPerByte = 32;

}  // namespace

absl::Status DamagedEventError(uint64_t offset_in_file) {
  return InputError(absl::StrCat("the event at byte ", offset_in_file, " is damaged"));
}

absl::StatusOr<ChunkHeader> ChunkHeader::Read(const RegularFile& file, uint64_t offset) {
  std::array<char, kBytes> bytes = {};
  ASSIGN_OR_RETURN(const size_t count, file.ReadAt(offset, bytes.data(), kBytes));
  const auto fault = [&](absl::string_view cause) {
    return InputError(absl::StrCat("the JFR chunk at byte ", offset, " ", cause));
  };
  Cursor cursor({bytes.data(), kBytes});
  if (cursor.Bytes(kMagic.size()) != kMagic)
    return InputError(absl::StrCat("no JFR chunk starts at byte ", offset));
  if (count < kBytes) return fault("is cut short");
  const uint64_t major = cursor.BigEndian(2);
  const uint64_t minor = cursor.BigEndian(2);
  if (major != 1 && major != 2) {
    return fault(absl::StrCat("has version ", major, ".", minor,
                              "; profconv reads versions 1 and 2, which OpenJDK writes"));
  }
  const auto next = [&] { return static_cast<int64_t>(cursor.BigEndian(8)); };
  const ChunkHeader header = {.offset = offset,
                              .size = cursor.BigEndian(8),
                              .last_checkpoint = cursor.BigEndian(8),
                              .metadata = cursor.BigEndian(8),
                              .start_nanos = next(),
                              .duration_nanos = next(),
                              .start_ticks = cursor.BigEndian(8),
                              .ticks_per_second = next()};
  if (header.size == 0 || header.metadata == 0)
    return fault("was never finished; stop or dump the recording before you copy its file");
  if (header.size > file.size() - offset) return fault("is cut short");
  if (header.size < kBytes || header.ticks_per_second <= 0 || header.start_nanos < 0)
    return fault("has a damaged header");
  return header;
}

absl::StatusOr<uint64_t> Chunk::SizeOfEventAt(uint64_t offset) const {
  if (offset < ChunkHeader::kBytes || offset >= header_.size)
    return InputError("it refers to an event outside itself");
  ASSIGN_OR_RETURN(const std::string start, file_.ReadAt(header_.offset + offset, kMaxVarintBytes));
  const uint64_t size = Cursor(start).Varint();
  if (size == 0 || size > header_.size - offset) return DamagedEventError(header_.offset + offset);
  return size;
}

absl::StatusOr<Cursor> Chunk::KeepEventAt(uint64_t offset, uint64_t type_id,
                                          size_t bytes_per_byte) {
  ASSIGN_OR_RETURN(const uint64_t size, SizeOfEventAt(offset));
  RETURN_IF_ERROR(kept_charge_.Add(size * bytes_per_byte));
  ASSIGN_OR_RETURN(kept_events_.emplace_back(), file_.ReadAt(header_.offset + offset, size));
  Cursor event(kept_events_.back());
  event.Varint();
  if (event.Varint() != type_id) return DamagedEventError(header_.offset + offset);
  return event;
}

absl::Status Chunk::ReadPools(Cursor& checkpoint) {
  for (size_t pools = checkpoint.Count(); pools > 0 && checkpoint.ok(); --pools) {
    const Type* type = types_.Find(checkpoint.Varint());
    if (type == nullptr) checkpoint.Fail();
    size_t count = checkpoint.Count();

    for (; type != nullptr && count > 0 && checkpoint.ok(); --count) {
      const uint64_t key = checkpoint.Varint();
      constants_.try_emplace({type, key}, checkpoint);
      SkipValue(*type, checkpoint);
      RETURN_IF_ERROR(memory_.Check());
    }
  }
  return absl::OkStatus();
}

absl::Status Chunk::Load() {
  ASSIGN_OR_RETURN(const Cursor metadata,
                   KeepEventAt(header_.metadata, kMetadataEvent, kMetadataBytesPerByte));
  RETURN_IF_ERROR(types_.Read(metadata));
  // Each checkpoint says how far back the one before it is, or 0 if there is none.
  for (uint64_t offset = header_.last_checkpoint; offset != 0;) {
    ASSIGN_OR_RETURN(Cursor checkpoint, KeepEventAt(offset, kCheckpointEvent, 1));
    checkpoint.Varint();  // Its start.
    checkpoint.Varint();  // Its duration.
    const uint64_t distance = -checkpoint.Varint();
    checkpoint.Byte();  // Why it was written.
    RETURN_IF_ERROR(ReadPools(checkpoint));
    if (!checkpoint.ok() || distance >= offset) return DamagedEventError(header_.offset + offset);
    offset = distance == 0 ? 0 : offset - distance;
  }
  return absl::OkStatus();
}

Constant Chunk::Lookup(const Type* type, uint64_t key) const {
  const auto found = constants_.find(std::pair(type, key));
  return found != constants_.end() ? Constant{type, found->second} : Constant();
}

Constant Chunk::Member(Constant value, absl::string_view name) const {
  if (value.type == nullptr) return {};
  for (const Field& field : value.type->fields) {
    if (field.name == name) {
      const bool is_key = field.is_constant && !field.is_array;
      return is_key ? Lookup(field.type, value.bytes.Varint()) : Constant{field.type, value.bytes};
    }
    SkipField(field, value.bytes);
  }
  return {};
}

std::string Chunk::Text(Constant value) const {
  if (value.type != nullptr && value.type->fields.size() == 1)
    value = Member(value, value.type->fields[0].name);
  if (value.type == nullptr || value.type->storage != Type::Storage::kString) return "";
  StoredString string = ReadString(value.bytes);
  if (string.key.has_value()) {
    Cursor pooled = Lookup(value.type, *string.key).bytes;
    string = ReadString(pooled);
  }
  return std::move(string.text);
}

absl::StatusOr<absl::string_view> Chunk::NextEvents() {
  if (position_ == header_.size) return absl::string_view();
  ASSIGN_OR_RETURN(const uint64_t first, SizeOfEventAt(position_));
  const size_t size = std::min(std::max<uint64_t>(first, kBufferBytes), header_.size - position_);
  if (size > buffer_.size()) buffer_.resize(size);
  RETURN_IF_ERROR(memory_.Check());
  ASSIGN_OR_RETURN(const size_t count, file_.ReadAt(position(), buffer_.data(), size));
  if (count != size) return InputError("the file became shorter while it was read");
  position_ += size;
  return absl::string_view(buffer_.data(), size);
}

}  // namespace profconv::jfr
