// Turns the records of `perf script` into a profile. The line reader and the block parsers share
// one.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "converters/formats/perf_script/grammar.h"
#include "converters/model/builder.h"

namespace profconv::perf_script {

class Recording {
 public:
  // What the records of one thread and event have in common.
  struct Origin {
    LabelSetId labels = 0;
    int type = 0;  // The event's sample type; 0 if the text names no event and gives no period.
  };

  explicit Recording(ProfileBuilder builder);

  ProfileBuilder& builder() { return builder_; }
  LocationId InternFrame(const FrameLine& frame) { return builder_.InternFrame(ToFrame(frame)); }

  // The same in two steps, for the many frames that differ only in the low 32 bits of their
  // address. A site is such a frame with those bits zero.
  uint32_t InternSite(const FrameLine& frame);
  LocationId Locate(uint32_t site, uint32_t low_address) {
    if (!builder_.detail().addresses) return site;
    const auto fresh = static_cast<uint32_t>(located_.size());
    const uint32_t row = rows_.FindOrInsert(site, low_address, fresh);
    if (row == fresh) AddLocation(site, low_address);
    return located_[row];
  }
  void PrefetchLocate(uint32_t site, uint32_t low_address) const {
    rows_.Prefetch(site, low_address);
  }

  Origin InternOrigin(const Head& head);

  // False if the builder has failed.
  bool Add(Origin origin, StackId stack, std::optional<int64_t> time, int64_t period) {
    ++records_;
    if (time.has_value()) {
      last_time_ = *time;
      earliest_ = std::min(earliest_, *time);
      latest_ = std::max(latest_, *time);
    }
    const SampleId sample = builder_.Event(stack, origin.labels, time);
    return builder_.Add(sample, 0, 1) &&
           (origin.type == 0 || builder_.Add(sample, origin.type, period));
  }

  int64_t records() const { return records_; }
  int64_t last_time() const { return last_time_; }
  bool HasEvent(absl::string_view event) const { return types_.contains(event); }

  absl::StatusOr<Profile> Finish();

 private:
  int TypeOf(const Head& head);
  Frame ToFrame(const FrameLine& line);
  void AddLocation(uint32_t site, uint32_t low_address);

  ProfileBuilder builder_;
  absl::flat_hash_map<std::string, int> types_;
  std::string name_;  // For names that are not in the text.
  std::vector<Location> sites_{{}};
  absl::flat_hash_map<Location, uint32_t> site_ids_;
  PairIndex rows_;  // From a site and an address to a row of:
  std::vector<LocationId> located_{0};
  int64_t records_ = 0;
  int64_t last_time_ = 0;
  int64_t earliest_ = INT64_MAX;
  int64_t latest_ = 0;
};

}  // namespace profconv::perf_script
