// Bounds the memory that an input may expand to, so that a small file cannot fill the machine.
//
// Each job has one budget, which is a memory resource. What grows with the input is kept in a
// container that allocates from it, such as `std::pmr::vector<int> rows{&memory}`. An allocation is
// never refused. Instead the Input stops once the budget is exceeded, and so a reader needs to call
// Check() only where it expands bytes that it has read already.
//
// Memory that a library allocates, such as a parsed message, is estimated with a MemoryCharge.

#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory_resource>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"

namespace profconv {

class MemoryBudget final : public std::pmr::memory_resource {
 public:
  // `stored_bytes` is the size of the input before decompression, as far as it is known.
  explicit MemoryBudget(uint64_t stored_bytes = 0) : stored_bytes_(stored_bytes) {}

  // Raises the budget for more input, as a pipe delivers it.
  void Grant(uint64_t stored_bytes) { stored_bytes_ += stored_bytes; }
  uint64_t stored_bytes() const { return stored_bytes_; }

  // An error if `more` bytes, on top of all charges, would exceed the budget.
  absl::Status Check(uint64_t more = 0) const;

 private:
  friend class MemoryCharge;

  void* do_allocate(size_t bytes, size_t alignment) override;
  void do_deallocate(void* block, size_t bytes, size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::atomic<uint64_t> stored_bytes_;
  std::atomic<uint64_t> charged_ = 0;
};

// abseil's hash map, for a memory resource.
template <typename Key, typename Value, typename Plain = absl::flat_hash_map<Key, Value>>
using ChargedMap =
    absl::flat_hash_map<Key, Value, typename Plain::hasher, typename Plain::key_equal,
                        std::pmr::polymorphic_allocator<std::pair<const Key, Value>>>;

// A part of a budget, which is given back when the charge is destroyed.
class MemoryCharge {
 public:
  // With no budget, every charge is accepted. The budget must outlive the charge.
  explicit MemoryCharge(MemoryBudget* budget = nullptr) : budget_(budget) {}
  MemoryCharge(MemoryCharge&& other) noexcept
      : budget_(other.budget_), bytes_(std::exchange(other.bytes_, 0)) {}
  MemoryCharge& operator=(MemoryCharge&& other) noexcept {
    std::swap(budget_, other.budget_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MemoryCharge() { Set(0).IgnoreError(); }

  // Both return an error if the budget is now exceeded.
  absl::Status Set(uint64_t bytes);
  absl::Status Add(uint64_t bytes) { return Set(bytes_ + bytes); }
  // Whether so many more bytes would fit. They are not charged.
  bool HasRoomFor(uint64_t more) const { return budget_ == nullptr || budget_->Check(more).ok(); }

 private:
  MemoryBudget* budget_;
  uint64_t bytes_ = 0;
};

}  // namespace profconv
