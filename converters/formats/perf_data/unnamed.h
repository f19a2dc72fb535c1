// Tells the user which binaries gave no names, how much that matters, and what to do.

#pragma once

#include <vector>

#include "converters/base/diagnostics.h"
#include "converters/formats/perf_data/assemble.h"

namespace profconv::perf_data {

class Unnamed {
 public:
  explicit Unnamed(const Recording& recording)
      : recording_(recording), culprit_of_site_(recording.sites.size()) {}

  void AddNameless(SiteId site, MissingReason missing_reason);
  // For a site that several functions of a JIT had in turn.
  void AddUncertain(SiteId site) { uncertain_.push_back(site); }

  void Report(Diagnostics& diagnostics) const;

 private:
  struct Culprit {
    const Image* image = nullptr;
    MissingReason missing_reason = MissingReason::kNone;
  };

  // For each mark, the share of the default event's weight whose innermost marked frame has it.
  std::vector<double> Shares(const std::vector<uint32_t>& mark_of_site, size_t marks) const;
  void ReportNameless(Diagnostics& diagnostics) const;
  void ReportUncertain(Diagnostics& diagnostics) const;

  const Recording& recording_;
  std::vector<Culprit> culprits_{1};
  absl::flat_hash_map<std::pair<absl::string_view, MissingReason>, uint32_t> culprit_ids_;
  std::vector<uint32_t> culprit_of_site_;
  std::vector<SiteId> uncertain_;
};

}  // namespace profconv::perf_data
