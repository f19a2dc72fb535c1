// An array that many threads append to, each in chunks of its own. Rows never move.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <mutex>
#include <new>
#include <vector>

namespace profconv {

template <typename Row>
class SharedRows {
 public:
  static constexpr uint32_t kChunkRows = std::bit_floor((size_t{128} << 10) / sizeof(Row));

  // Rows 0 and 1 are zero, and belong to no thread.
  SharedRows() : chunks_(std::make_unique_for_overwrite<Row*[]>(kMostChunks)) {
    chunks_[0] = owned_.emplace_back(std::make_unique<Row[]>(2)).get();
  }

  // The caller sees to it that no other thread writes the fields that it uses.
  Row& operator[](uint32_t id) const { return chunks_[id / kChunkRows][id % kChunkRows]; }

  // One thread's place for new rows, which are not initialised.
  class Cursor {
   public:
    explicit Cursor(SharedRows& rows) : rows_(rows) {}
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;
    ~Cursor() {
      const std::lock_guard lock(rows_.mutex_);
      if (room() > 0) rows_.spare_.push_back(next_);
    }

    // Returns the id of the next row. At least `count` rows follow each other from there.
    uint32_t Reserve(uint32_t count) {
      while (room() < count) next_ = rows_.TakeChunk();
      return next_;
    }
    uint32_t room() const { return -next_ % kChunkRows; }
    void Advance(uint32_t count) { next_ += count; }

   private:
    SharedRows& rows_;
    uint32_t next_ = 0;
  };

 private:
  // Ids have 31 bits. That is twice as many rows as a profile's table may have.
  static constexpr size_t kMostChunks = (size_t{1} << 31) / kChunkRows;

  // The first row is left out, so that a cursor at the start of a chunk differs from one at the
  // end.
  uint32_t TakeChunk() {
    const std::lock_guard lock(mutex_);
    if (!spare_.empty()) {
      const uint32_t next = spare_.back();
      spare_.pop_back();
      return next;
    }
    const size_t chunk = owned_.size();
    if (chunk == kMostChunks) throw std::bad_alloc();
    spare_.reserve(owned_.capacity());  // So that a cursor's destructor cannot throw.
    chunks_[chunk] = owned_.emplace_back(std::make_unique_for_overwrite<Row[]>(kChunkRows)).get();
    return chunk * kChunkRows + 1;
  }

  const std::unique_ptr<Row*[]> chunks_;
  std::mutex mutex_;  // Guards:
  std::vector<std::unique_ptr<Row[]>> owned_;
  std::vector<uint32_t> spare_;  // Where cursors were when they were destroyed.
};

}  // namespace profconv
