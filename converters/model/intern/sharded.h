// A table that many threads search and add to.
//
// It is split into shards by a hash. A search takes no lock, and an addition locks one shard. A
// shard never grows in place: it is replaced by a larger copy, and a thread goes on searching the
// old one until it misses there.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include "converters/base/brief_mutex.h"
#include "converters/model/intern/pair_index.h"

namespace profconv {

// `Table` allows searches beside one writer for as long as it has room. It has HasRoomFor() and
// Grown(), which take the same arguments.
template <typename Table>
class Sharded {
 public:
  static constexpr int kShardBits = 5;
  static constexpr size_t kShards = size_t{1} << kShardBits;

  explicit Sharded(Table empty = Table()) : empty_(std::make_shared<Table>(std::move(empty))) {}

  // One thread's access. The highest bits of a hash choose the shard.
  class View {
   public:
    explicit View(Sharded& shared) : shared_(shared) { tables_.fill(shared.empty_); }

    // It may lack the latest additions.
    const Table& operator[](uint32_t hash) const { return *tables_[ShardOf(hash)]; }

    // Calls `edit` with the current table, which is locked and has room for `more`.
    template <typename Edit, typename... Amounts>
    uint32_t Change(uint32_t hash, const Edit& edit, Amounts... more) {
      Shard& shard = shared_.shards_[ShardOf(hash)];
      const std::lock_guard lock(shard.mutex);
      std::shared_ptr<Table>& table = shard.table;
      if (table == nullptr || !table->HasRoomFor(more...))
        table =
            std::make_shared<Table>((table != nullptr ? table : shared_.empty_)->Grown(more...));
      if (tables_[ShardOf(hash)] != table) tables_[ShardOf(hash)] = table;
      return edit(*table);
    }

   private:
    static size_t ShardOf(uint32_t hash) { return hash >> (32 - kShardBits); }

    Sharded& shared_;
    std::array<std::shared_ptr<Table>, kShards> tables_;
  };

 private:
  struct alignas(64) Shard {
    BriefMutex mutex;
    std::shared_ptr<Table> table;
  };

  const std::shared_ptr<Table> empty_;
  std::array<Shard, kShards> shards_;
};

// One thread's access to a shared map from a pair of ids to an id.
class SharedPairs {
 public:
  explicit SharedPairs(Sharded<PairIndex>& shared) : view_(shared) {}

  void Prefetch(uint32_t first, uint32_t second) const {
    view_[Hash(first, second)].Prefetch(first, second);
  }

  // The value of a pair. 0 if it is new, and perhaps also if another thread has just added it.
  uint32_t Find(uint32_t first, uint32_t second) const {
    return view_[Hash(first, second)].Find(first, second);
  }

  // If the pair is new, `make()` gives its value. It runs under the lock, and what it has written
  // is visible to any thread that finds the value.
  template <typename Make>
  uint32_t FindOrInsert(uint32_t first, uint32_t second, const Make& make) {
    if (const uint32_t known = Find(first, second); known != 0) return known;
    const auto insert = [&](PairIndex& index) {
      const uint32_t known = index.Find(first, second);
      return known != 0 ? known : index.FindOrInsert(first, second, make());
    };
    return view_.Change(Hash(first, second), insert, 1);
  }

 private:
  // It is unrelated to the hash inside a PairIndex.
  static uint32_t Hash(uint32_t first, uint32_t second) {
    return first * 0x85ebca6bU + second * 0xc2b2ae35U;
  }

  Sharded<PairIndex>::View view_;
};

}  // namespace profconv
