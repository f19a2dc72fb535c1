// A site is a place in an image that a frame is at. Stacks are made of sites while the records are
// read, and each site is named once, at the end. By then a JIT that still runs has written its map.

#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "converters/formats/perf_data/namers.h"
#include "converters/formats/perf_data/processes.h"
#include "converters/symbols/unwind_rules.h"

namespace profconv::perf_data {

using SiteId = uint32_t;

// The sites that are in no image. 0 is none.
inline constexpr SiteId kNotShownSite = 1;
inline constexpr SiteId kUnknownSite = 2;
inline constexpr SiteId kUnknownKernelSite = 3;
inline constexpr SiteId kFirstMappedSite = 4;

struct Site {
  ImageId image = 0;
  bool executable = false;
  bool sought_rule = false;
  Place place;
  const symbols::UnwindRule* rule = nullptr;
};

class Sites {
 public:
  Sites(std::deque<Image>& images, Namers& namers) : images_(images), namers_(namers) {}

  // kUnknownSite if nothing is mapped there. A return address stands for the call before it.
  SiteId Find(const AddressSpace& space, uint64_t address, bool is_return, uint64_t time) {
    const uint64_t tag = space.version() << 1 | uint64_t{is_return};
    Recent& recent =
        recent_[((address + (tag << 40)) * 0x9e3779b97f4a7c15U) >> (64 - recent_bits_)];
    if (recent.address == address && recent.tag == tag && time < recent.until) return recent.site;
    const SiteId site = Resolve(space, address - uint64_t{is_return}, is_return, time);
    if (site != kUnknownSite) recent = {address, tag, sites_[site].place.until, site};
    if (++misses_ == kMissesBeforeGrowth) GrowRecent();
    return site;
  }

  // Null if the site's binary is missing, or has no rule for it.
  const symbols::UnwindRule* RuleOf(SiteId id) {
    Site& site = sites_[id];
    if (!site.sought_rule) SeekRule(site);
    return site.rule;
  }

  const std::vector<Site>& all() const { return sites_; }
  size_t Bytes() const { return 8 * sizeof(Site) * sites_.size() + 256 * rules_.size(); }

 private:
  // The table of recent addresses starts small, since clearing a large one would be most of the
  // work for a small recording.
  static constexpr int kFirstRecentBits = 4;
  static constexpr int kRecentBits = 14;
  static constexpr uint64_t kMissesBeforeGrowth = 64;
  struct Recent {
    uint64_t address = 0, tag = 0, until = 0;
    SiteId site = 0;
  };
  // What is needed of an image before the end.
  struct Opened {
    bool sought_rules = false;
    std::unique_ptr<symbols::UnwindRules> rules;
    std::optional<JitCode> dump;
  };

  SiteId Resolve(const AddressSpace& space, uint64_t address, bool is_return, uint64_t time);
  void SeekRule(Site& site);
  void GrowRecent();

  std::deque<Image>& images_;
  Namers& namers_;
  int recent_bits_ = kFirstRecentBits;
  uint64_t misses_ = 0;
  std::vector<Recent> recent_ = std::vector<Recent>(size_t{1} << kFirstRecentBits);
  std::vector<Site> sites_ = std::vector<Site>(kFirstMappedSite);
  absl::flat_hash_map<std::tuple<uint64_t, uint64_t, uint64_t>, SiteId> ids_;
  absl::flat_hash_map<ImageId, Opened> opened_;
  std::deque<symbols::UnwindRule> rules_;  // Those of JIT code.
};

}  // namespace profconv::perf_data
