// Reads all of a pprof file but its samples.

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "converters/model/builder.h"
#include "profconv/pprof.pb.h"

namespace profconv::pprof {

absl::Status Invalid(absl::string_view cause);

// The fields of a file, which may come in any order. The large tables stay encoded.
struct Tables {
  std::vector<absl::string_view> strings, functions, locations;
  pprof_wire::Profile rest;
};

class TableReader {
 public:
  TableReader(const Tables& tables, ProfileBuilder& builder);

  absl::Status Read();

  // The builder's id for a string of the file. Finish() reports a bad index.
  StringId String(uint64_t index);
  // The frames of a location, innermost first, and then a 0. Null if the file has no such id. After
  // Read(), any thread may call this.
  const LocationId* FramesOf(uint64_t id) const {
    const uint32_t at = locations_.Get(id);
    return at != 0 ? &frames_[at] : nullptr;
  }

  absl::Status Finish() const;

 private:
  // From a file's ids, which are nearly always 1, 2, 3..., to something that is not 0.
  class IdMap {
   public:
    explicit IdMap(size_t size) : dense_(size + 1) {}

    // False if the id is 0 or taken.
    bool Set(uint64_t id, uint32_t value) {
      uint32_t& slot = id < dense_.size() ? dense_[id] : sparse_[id];
      return id != 0 && std::exchange(slot, value) == 0;
    }

    uint32_t Get(uint64_t id) const {
      if (id < dense_.size()) return dense_[id];
      const auto it = sparse_.find(id);
      return it != sparse_.end() ? it->second : 0;
    }

   private:
    std::vector<uint32_t> dense_;
    absl::flat_hash_map<uint64_t, uint32_t> sparse_;
  };

  void ReadMetadata();
  absl::Status ReadMapping(const pprof_wire::Mapping& from);
  absl::Status ReadFunction(absl::string_view message);
  absl::Status ReadLocation(absl::string_view message);

  const Tables& tables_;
  ProfileBuilder& builder_;
  std::vector<StringId> strings_;
  bool bad_string_ = false;
  IdMap mappings_;
  IdMap functions_;
  IdMap locations_;                       // To a place in frames_.
  std::vector<LocationId> frames_{0};     // For each location, its frames and a 0.
  std::vector<absl::string_view> lines_;  // Of the current location.
};

}  // namespace profconv::pprof
