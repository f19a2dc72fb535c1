// The frames of a text, which all threads intern at once. As in SharedStacks, they have ids that
// depend on the threads, and become locations of the builder in the order of the input.
//
// A dump has ten times as many addresses as functions. So a frame is kept as a site, which is all
// but the low 32 bits of its address, and those bits. Only a new site takes the lock that all
// share.
#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "converters/base/brief_mutex.h"
#include "converters/model/builder.h"
#include "converters/model/intern/sharded.h"
#include "converters/model/intern/shared_rows.h"

namespace profconv {

class SharedFrames {
 private:
  struct Row {
    uint32_t site : 31;  // A location of `sites_`.
    uint32_t inlined : 1;
    uint32_t low_address;
    LocationId location;  // 0 before Number().
  };

 public:
  using Id = uint32_t;  // Never 0.

  // All locations of the builder must come from this object. Frames are reduced to the builder's
  // detail, but keep any address that they are given.
  SharedFrames(ProfileBuilder& builder, MemoryBudget& memory)
      : builder_(builder), sites_(builder.detail() | Detail{.addresses = true}, &memory) {}

  // One thread's access.
  class Lane {
   public:
    explicit Lane(SharedFrames& shared)
        : shared_(shared), pairs_(shared.pairs_), cursor_(shared.rows_) {}

    Id Intern(Frame frame);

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
    Id IdOfSite(LocationId site);
    Id JoinInlined(Id caller, Id frame);

    SharedFrames& shared_;
    SharedPairs pairs_;
    SharedRows<Row>::Cursor cursor_;
  };

  // The builder's location for a frame. For one thread at a time.
  LocationId Number(Id id) {
    Row& row = rows_[id];
    return row.location != 0 ? row.location : row.location = AddLocation(row);
  }

 private:
  LocationId AddLocation(const Row& row);
  Location CopySite(LocationId id);

  SharedRows<Row> rows_;
  // From a site's frame and a low address. With kJoining, from an inlined frame and its caller.
  Sharded<PairIndex> pairs_;
  ProfileBuilder& builder_;
  std::vector<Location> copied_;  // In the builder's ids, each site that has had an address.

  alignas(64) BriefMutex mutex_;  // Guards:
  ProfileBuilder sites_;
  std::vector<Id> id_of_site_;
};

}  // namespace profconv
