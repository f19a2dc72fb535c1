// The places that the user offers for names, in addition to the usual ones.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "converters/plugin/host.h"
#include "converters/symbols/debuginfod.h"

namespace profconv::symbols {

struct Offers {
  bool empty() const { return paths.empty() && !debuginfod; }

  std::vector<std::string> paths;  // Files, and folders to search.
  bool debuginfod = false;
};

// A host that has all of another's files, and the offered ones.
class OfferingHost final : public Host {
 public:
  // A usage error if an offer leads nowhere. `base` must outlive the result.
  static absl::StatusOr<std::unique_ptr<OfferingHost>> Of(const Host& base, const Offers& offers,
                                                          DownloadProgress progress);

  absl::StatusOr<RegularFile> Open(const std::string& path) const override {
    return paths_.contains(path) ? RegularFile::Open(path) : base_.Open(path);
  }
  absl::StatusOr<std::unique_ptr<Process>> Start(const std::vector<std::string>& command,
                                                 const RegularFile& input) const override {
    return base_.Start(command, input);
  }
  FileFacts FactsOf(const std::string& path) const override { return base_.FactsOf(path); }
  std::optional<int64_t> PerfClockOrigin(std::optional<int> clock_id) const override {
    return base_.PerfClockOrigin(clock_id);
  }
  std::string Variable(const std::string& name) const override { return base_.Variable(name); }

  bool has_offers() const override { return true; }
  std::vector<std::string> OfferedWithBuildId(absl::string_view id) const override;
  std::vector<std::string> OfferedWithName(absl::string_view name) const override;
  std::string Download(Artifact artifact, const std::string& build_id,
                       absl::string_view name) const override {
    return servers_ != nullptr ? servers_->Fetch(artifact, build_id, name) : "";
  }

  bool timed_out() const { return servers_ != nullptr && servers_->timed_out(); }

 private:
  using Index = absl::flat_hash_map<std::string, std::vector<std::string>>;

  explicit OfferingHost(const Host& base) : base_(base) {}

  const Host& base_;
  std::set<std::string> paths_;
  Index by_name_;
  std::unique_ptr<Debuginfod> servers_;
  // Made when it is first needed, since each file must be opened for it.
  mutable std::once_flag indexed_;
  mutable Index by_build_id_;
};

}  // namespace profconv::symbols
