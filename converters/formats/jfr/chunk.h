// One chunk of a JFR file: its header, its types, its constants, and a walk over its events.

#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "converters/base/memory_budget.h"
#include "converters/formats/jfr/types.h"
#include "converters/io/regular_file.h"

namespace profconv::jfr {

inline constexpr absl::string_view kMagic("FLR\0", 4);

struct ChunkHeader {
  static constexpr size_t kBytes = 68;

  // An error unless a whole chunk starts at `offset`.
  static absl::StatusOr<ChunkHeader> Read(const RegularFile& file, uint64_t offset);

  uint64_t offset = 0;  // In the file. The offsets below count from here.
  uint64_t size = 0;
  uint64_t last_checkpoint = 0;
  uint64_t metadata = 0;
  int64_t start_nanos = 0;  // Since the Unix epoch.
  int64_t duration_nanos = 0;
  uint64_t start_ticks = 0;
  int64_t ticks_per_second = 0;
};

// A value in a constant pool. An absent one has no type.
struct Constant {
  const Type* type = nullptr;
  Cursor bytes;
};

class Chunk {
 public:
  Chunk(const RegularFile& file, const ChunkHeader& header, MemoryBudget& memory)
      : file_(file), header_(header), memory_(memory), kept_charge_(&memory) {}

  // Reads the metadata, and finds the constants. Call it first.
  absl::Status Load();

  const ChunkHeader& header() const { return header_; }
  const Types& types() const { return types_; }

  // These three give an absent value, or the empty text, for what the chunk does not have.
  Constant Lookup(const Type* type, uint64_t key) const;
  // The field `name` of `value`. For an array, the bytes start with its length.
  Constant Member(Constant value, absl::string_view name) const;
  // A string, or a wrapper around one, such as a symbol.
  std::string Text(Constant value) const;

  // The next whole events, as many as fit in a buffer. Empty at the end of the chunk. The last
  // event may be cut: Unread() gives its bytes back, and the next call has all of that event.
  absl::StatusOr<absl::string_view> NextEvents();
  void Unread(size_t size) { position_ -= size; }
  // Where in the file the bytes from NextEvents() end.
  uint64_t position() const { return header_.offset + position_; }

 private:
  absl::StatusOr<uint64_t> SizeOfEventAt(uint64_t offset) const;
  absl::StatusOr<Cursor> KeepEventAt(uint64_t offset, uint64_t type_id, size_t bytes_per_byte);
  absl::Status ReadPools(Cursor& checkpoint);

  const RegularFile& file_;
  const ChunkHeader header_;
  MemoryBudget& memory_;
  MemoryCharge kept_charge_;
  Types types_;
  std::deque<std::string> kept_events_;
  ChargedMap<std::pair<const Type*, uint64_t>, Cursor> constants_{&memory_};
  std::pmr::string buffer_{&memory_};
  uint64_t position_ = ChunkHeader::kBytes;
};

// "the event at byte 1234 is damaged".
absl::Status DamagedEventError(uint64_t offset_in_file);

}  // namespace profconv::jfr
