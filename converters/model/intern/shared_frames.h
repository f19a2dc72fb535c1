// The frames of a text, which all threads intern at once. As in SharedStacks, they have ids that
// depend on the threads, and become locations of the builder in the order of the input.
//
// A dump has ten times as many addresses as functions. So a frame is kept in two parts: the low 32
// bits of its address, and a site, which holds all the rest and is shared by many frames.
#pragma once

#include <cstdint>
#include <list>
#include <memory_resource>
#include <mutex>

#include "converters/model/builder.h"
#include "converters/model/intern/sharded.h"
#include "converters/model/intern/shared_rows.h"

namespace profconv {

class SharedFrames {
 private:
  struct Row {
    uint32_t site : 31;  // A row of `sites_`.
    uint32_t inlined : 1;
    uint32_t low_address;
    LocationId location;  // 0 before Number().
  };

  struct Site {
    const Frame* frame;
    Location location;  // In the builder's ids. Its function is 0 before Number().
  };

 public:
  using Id = uint32_t;  // Never 0.

  // All locations of the builder must come from this object. Frames are reduced to the builder's
  // detail, but keep any address that they are given.
  SharedFrames(ProfileBuilder& builder, MemoryBudget& memory)
      : builder_(builder), detail_(builder.detail()), memory_(memory) {}

  // One thread's access.
  class Lane {
   public:
    explicit Lane(SharedFrames& shared);

    Id Intern(const Frame& whole);

    // The same frame as `base`, whose low address is 0, at another address.
    Id AtAddress(Id base, uint32_t low_address) {
      if (low_address == 0) return base;
      return pairs_.FindOrInsert(base, low_address, [&] {
        const Row& row = shared_.rows_[base];
        return AddRow({row.site, row.inlined, low_address, 0});
      });
    }
    void PrefetchAtAddress(Id base, uint32_t low_address) const {
      pairs_.Prefetch(base, low_address);
    }

    // An inlined frame that has its caller's address becomes a part of the caller's location, and
    // gets its binary. Any other stays as it is. `caller` may be 0.
    Id JoinedTo(Id caller, Id frame) {
      return caller != 0 && shared_.rows_[frame].inlined != 0 ? JoinInlined(caller, frame) : frame;
    }

   private:
    Id AddRow(const Row& row);
    Id AddSite(Frame frame);
    Id InternSite(const Frame& frame);
    Id JoinInlined(Id caller, Id frame);

    SharedFrames& shared_;
    SharedPairs pairs_;
    SharedPairs by_hash_;
    SharedRows<Row>::Cursor cursor_;
    SharedRows<Site>::Cursor site_cursor_;
    std::pmr::polymorphic_allocator<> arena_;
  };

  // The builder's location for a frame. For one thread at a time.
  LocationId Number(Id id) {
    Row& row = rows_[id];
    return row.location != 0 ? row.location : row.location = AddLocation(row);
  }

 private:
  LocationId AddLocation(const Row& row);
  const Frame& SiteOf(Id id) const { return *sites_[rows_[id].site].frame; }
  std::pmr::memory_resource* NewArena();

  SharedRows<Row> rows_;
  SharedRows<Site> sites_;
  Sharded<PairIndex> by_hash_;  // From the hash of a site to its frame.
  // From a site's frame and a low address. With kJoining, from an inlined frame and its caller.
  Sharded<PairIndex> pairs_;
  ProfileBuilder& builder_;
  const Detail detail_;
  MemoryBudget& memory_;

  std::mutex mutex_;  // Guards the list of the lanes' arenas, which hold the sites:
  std::list<std::pmr::monotonic_buffer_resource> arenas_;
};

}  // namespace profconv
