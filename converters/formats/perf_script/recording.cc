#include "converters/formats/perf_script/recording.h"

#include <numeric>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/status.h"
#include "converters/common/perf/names.h"
#include "converters/model/samples.h"
#include "converters/text/words.h"

namespace profconv::perf_script {

Recording::Recording(ProfileBuilder builder) : builder_(std::move(builder)) {
  builder_.AddSampleType("samples", "count");
}

Frame Recording::ToFrame(const FrameLine& line) {
  Frame frame{.name = line.symbol,
              .binary = line.binary == kUnknown ? "" : line.binary,
              .address = line.address,
              .file = line.file,
              .line = line.line};
  if (line.inlined) frame.marks |= ir::INLINED;
  if (perf::IsKernel(line.binary, line.address)) frame.marks |= ir::KERNEL;
  if (line.symbol.empty()) {  // -F left out the symbols.
    frame.name = name_ = absl::StrCat("0x", absl::Hex(line.address));
    frame.marks |= ir::UNRESOLVED;
  } else if (line.symbol == kUnknown) {
    const absl::string_view file = BaseName(absl::StripSuffix(frame.binary, " (deleted)"));
    if (!file.empty())
      frame.name = name_ = file[0] == '[' ? std::string(file) : absl::StrCat("[", file, "]");
    frame.marks |= ir::UNRESOLVED;
  }
  return frame;
}

uint32_t Recording::InternSite(const FrameLine& frame) {
  if (!builder_.detail().addresses) return InternFrame(frame);
  const Location site = builder_.LocationOf(ToFrame(frame));
  const auto [it, added] = site_ids_.try_emplace(site, sites_.size());
  if (added) sites_.push_back(site);
  return it->second;
}

void Recording::AddLocation(uint32_t site, uint32_t low_address) {
  Location location = sites_[site];
  location.address += low_address;
  located_.push_back(builder_.InternLocation(location));
}

Recording::Origin Recording::InternOrigin(const Head& head) {
  const int type = TypeOf(head);
  return {builder_.InternTextLabels({{kCommLabel, head.comm},
                                     {kPidLabel, head.pid},
                                     {kTidLabel, head.tid},
                                     {kCpuLabel, head.cpu}}),
          type};
}

int Recording::TypeOf(const Head& head) {
  if ((head.event.empty() || head.event == "samples") && !head.period.has_value()) return 0;
  const absl::string_view name = head.event.empty() ? "period" : head.event;
  const auto [it, added] = types_.try_emplace(name, 0);
  // A clock whose period is not printed counts samples, not nanoseconds.
  if (added)
    it->second = builder_.AddSampleType(name, head.period ? perf::UnitOfEvent(name) : "count");
  return it->second;
}

absl::StatusOr<Profile> Recording::Finish() {
  const int types = builder_.profile().type_count();
  builder_.metadata().set_default_sample_type(builder_.profile().type(types > 1 ? 1 : 0).name());
  if (latest_ > earliest_) builder_.metadata().set_duration_nanos(latest_ - earliest_);
  ASSIGN_OR_RETURN(Profile profile, std::move(builder_).Finish());
  if (types > 2 || types_.contains("samples")) {
    // Samples of several events have no common count. The first event goes last, as the default.
    std::vector<int> events(types - 1);
    std::iota(events.begin(), events.end(), 2);
    events.back() = 1;
    KeepTypes(events, profile);
  }
  return profile;
}

}  // namespace profconv::perf_script
