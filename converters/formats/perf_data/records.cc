#include "converters/formats/perf_data/records.h"

#include <algorithm>
#include <new>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"

namespace profconv::perf_data {
namespace {

constexpr size_t kRecordHeadBytes = 8;
constexpr size_t kMaxRecordBytes = 65536;
constexpr size_t kBlockBytes = 16 * kMaxRecordBytes;
constexpr absl::string_view kCutShort = "it ends inside a record";

class FilePart final : public Source {
 public:
  FilePart(const RegularFile& file, uint64_t offset, uint64_t size)
      : file_(file),
        offset_(std::min(offset, file.size())),
        left_(std::min(size, file.size() - offset_)) {}

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    ASSIGN_OR_RETURN(const size_t count,
                     file_.ReadAt(offset_, buffer, std::min<uint64_t>(size, left_)));
    offset_ += count;
    left_ -= count;
    return count;
  }

 private:
  const RegularFile& file_;
  uint64_t offset_;
  uint64_t left_;
};

}  // namespace

std::unique_ptr<Source> PartOfFile(const RegularFile& file, uint64_t offset, uint64_t size) {
  return std::make_unique<FilePart>(file, offset, size);
}

absl::StatusOr<absl::Span<char>> RecordStream::Buffer::Room() {
  const size_t left = current_ != nullptr ? current_.get() + kBlockBytes - waiting.end() : 0;
  if (left >= kMaxRecordBytes) return absl::Span<char>(current_.get() + kBlockBytes - left, left);
  if (!blocks_.empty() && blocks_.front().use_count() == 1) {
    blocks_.push_back(std::move(blocks_.front()));
    blocks_.pop_front();
  } else {
    RETURN_IF_ERROR(charge_.Add(kBlockBytes));
    blocks_.emplace_back(new char[kBlockBytes]);
  }
  // The start is kept for the part of a record that the current block ends with.
  return absl::Span<char>(blocks_.back().get() + kMaxRecordBytes, kBlockBytes - kMaxRecordBytes);
}

void RecordStream::Buffer::Grow(size_t size) {
  if (current_ != blocks_.back()) {
    char* const start = blocks_.back().get() + kMaxRecordBytes - waiting.size();
    waiting = {start, waiting.copy(start, waiting.size())};
    current_ = blocks_.back();
  }
  waiting = {waiting.data(), waiting.size() + size};
}

bool RecordStream::Cut(Buffer& buffer, Record& record) {
  Cursor head(buffer.waiting, swapped_);
  record.type = head.U32();
  record.misc = head.U16();
  const size_t size = head.U16();
  if (!head.ok() || size > buffer.waiting.size()) return false;
  if (size < kRecordHeadBytes) {
    damage_ = absl::StrCat("a record has the impossible size ", size);
    return false;
  }
  record.body = head.Bytes(size - kRecordHeadBytes);
  record.block = buffer.block();
  buffer.waiting.remove_prefix(size);
  return true;
}

bool RecordStream::is_cut() const { return damage_ == kCutShort; }

void RecordStream::StartReading() {
  const absl::StatusOr<absl::Span<char>> room = stored_.Room();
  reading_ = std::make_shared<Background::Task>([this, room] {
    read_ = room.ok() ? source_.Read(room->data(), room->size()) : room.status();
  });
}

bool RecordStream::ReadMore() {
  if (reading_ == nullptr) StartReading();
  std::exchange(reading_, nullptr)->Finish();
  status_.Update(read_.status());
  const size_t count = read_.value_or(0);
  if (read_.ok()) stored_.Grow(count);
  if (count == kBlockBytes - kMaxRecordBytes) {
    StartReading();
    background_.Start(reading_);
  }
  return count > 0;
}

// The payloads are one zstd stream, in which a record may start in one and end in the next.
void RecordStream::UnpackMore() {
  if (zstd_ == nullptr) zstd_.reset(ZSTD_createDCtx());
  if (zstd_ == nullptr) throw std::bad_alloc();
  const absl::StatusOr<absl::Span<char>> room = unpacked_.Room();
  status_.Update(room.status());
  if (!room.ok()) return;
  ZSTD_outBuffer out{room->data(), room->size(), 0};
  const size_t result = ZSTD_decompressStream(zstd_.get(), &out, &packed_);
  if (ZSTD_isError(result) != 0)
    damage_ = absl::StrCat("its compressed data is damaged: ", ZSTD_getErrorName(result));
  unpacked_.Grow(out.pos);
  status_.Update(expansion_.Count({room->data(), out.pos}));
  unpacking_ = packed_.pos < packed_.size || out.pos == out.size;
}

void RecordStream::SkipPayload(uint64_t size) {
  while (size > stored_.waiting.size()) {
    size -= stored_.waiting.size();
    stored_.waiting.remove_prefix(stored_.waiting.size());
    if (!ReadMore()) {
      damage_ = std::string(kCutShort);
      return;
    }
  }
  stored_.waiting.remove_prefix(size);
}

bool RecordStream::Next(Record& record) {
  while (status_.ok() && damage_.empty()) {
    if (!unpacked_.waiting.empty() && Cut(unpacked_, record)) return true;
    if (!damage_.empty()) break;
    if (unpacking_) {
      UnpackMore();
    } else if (!Cut(stored_, record)) {
      if (!damage_.empty() || ReadMore()) continue;
      if (!stored_.waiting.empty() || !unpacked_.waiting.empty()) damage_ = std::string(kCutShort);
      break;
    } else if (record.type == kCompressed || record.type == kCompressed2) {
      Cursor body(record.body, swapped_);
      const uint64_t size = record.type == kCompressed2 ? body.U64() : UINT64_MAX;
      packed_ = {body.rest().data(), std::min<uint64_t>(size, body.rest().size()), 0};
      expansion_.Grant(packed_.size);
      unpacking_ = true;
    } else {
      // These two are followed by a payload that their size leaves out.
      if (record.type == kTracingData) SkipPayload(Cursor(record.body, swapped_).U32());
      if (record.type == kAuxtrace) SkipPayload(Cursor(record.body, swapped_).U64());
      return true;
    }
  }
  return false;
}

}  // namespace profconv::perf_data
