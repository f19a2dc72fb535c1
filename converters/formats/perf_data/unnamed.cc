#include "converters/formats/perf_data/unnamed.h"

#include <algorithm>
#include <climits>
#include <numeric>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "converters/base/escape.h"
#include "converters/common/perf/event_order.h"

namespace profconv::perf_data {
namespace {

constexpr size_t kListedBinaries = 5;
// Nearly every recording has a stray sample in some stripped library.
constexpr double kLeastShareToMention = 0.001;

absl::string_view ReasonOf(MissingReason missing_reason) {
  if (missing_reason == MissingReason::kChanged) return "changed since the recording";
  if (missing_reason == MissingReason::kTouched)
    return "written, moved or given other permissions since";
  if (missing_reason == MissingReason::kOtherProcess) return "of another process with that pid";
  if (missing_reason == MissingReason::kOtherMachine) return "of another machine";
  if (missing_reason == MissingReason::kStripped) return "stripped";
  return missing_reason == MissingReason::kHidden ? "addresses hidden or moved" : "not found";
}

absl::string_view AdviceFor(const Image& image, MissingReason missing_reason) {
  if (image.in_kernel())
    return "pass a copy of the recorded boot's /proc/kallsyms, made by root, as --kallsyms";
  if (missing_reason == MissingReason::kTouched)
    return "if it is the recorded file, pass --symfs /";
  if (image.kind == Image::Kind::kJit)
    return "have the runtime write its map, as node --perf-basic-prof does";
  if (missing_reason == MissingReason::kStripped)
    return "pass the unstripped binary or its debug file with --symbols, or use --debuginfod";
  return "pass the recorded binaries with --symbols";
}

}  // namespace

void Unnamed::AddNameless(SiteId site, MissingReason missing_reason) {
  if (missing_reason == MissingReason::kNone || !recording_.sites[site].executable) return;
  const Image& image = recording_.images[recording_.sites[site].image];
  const auto [known, added] =
      culprit_ids_.try_emplace({image.path, missing_reason}, culprits_.size());
  if (added) culprits_.push_back({&image, missing_reason});
  culprit_of_site_[site] = known->second;
}

std::vector<double> Unnamed::Shares(const std::vector<uint32_t>& mark_of_site, size_t marks) const {
  const Tally& tally = recording_.tally;
  const ir::Stacks& stacks = tally.stacks();
  // The outermost callers in libraries only start the program or a thread, and hide no work.
  constexpr uint8_t kStartingFrames = 3;
  std::vector<uint8_t> depths(stacks.parent_size());
  std::vector<uint32_t> mark_of_stack(stacks.parent_size());
  for (int node = 1; node < stacks.parent_size(); ++node) {
    const SiteId site = stacks.location(node);
    depths[node] = std::min<int>(depths[stacks.parent(node)], kStartingFrames) + 1;
    const bool counts =
        mark_of_site[site] != 0 &&
        (depths[node] > kStartingFrames ||
         !absl::StrContains(recording_.images[recording_.sites[site].image].path, ".so"));
    mark_of_stack[node] = counts ? mark_of_site[site] : mark_of_stack[stacks.parent(node)];
  }
  int first = INT_MAX;
  for (const Tally::Origin& origin : tally.origins()) first = std::min(first, origin.event);
  std::vector<bool> is_default;
  for (const Event& event : recording_.events)
    is_default.push_back(perf::IsHybridPart(event.Name()) &&
                         perf::IsHybridPart(recording_.events[first].Name()));
  is_default[first] = true;
  std::vector<double> shares(marks);
  for (const Row& row : tally.rows()) {
    const uint32_t own = mark_of_site[row.leaf];
    if (is_default[tally.origins()[row.origin].event])
      shares[own != 0 ? own : mark_of_stack[row.callers]] += static_cast<double>(row.period);
  }
  const double total = std::max(std::accumulate(shares.begin(), shares.end(), 0.0), 1.0);
  for (double& share : shares) share /= total;
  return shares;
}

void Unnamed::ReportNameless(Diagnostics& diagnostics) const {
  const std::vector<double> shares = Shares(culprit_of_site_, culprits_.size());
  if (1 - shares[0] < kLeastShareToMention) return;
  std::vector<size_t> order(culprits_.size() - 1);
  std::iota(order.begin(), order.end(), 1);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return shares[a] > shares[b]; });
  std::vector<std::string> entries;
  std::vector<absl::string_view> advice;
  for (const size_t index : order) {
    if (entries.size() == kListedBinaries ||
        (!entries.empty() && shares[index] < kLeastShareToMention)) {
      entries.push_back(absl::StrCat("and ", order.size() - entries.size(), " more"));
      break;
    }
    const auto& [image, missing_reason] = culprits_[index];
    entries.push_back(absl::StrFormat("%s (%.1f%%, %s)", Printable(image->path.substr(0, 200)),
                                      100 * shares[index], ReasonOf(missing_reason)));
    if (std::count(advice.begin(), advice.end(), AdviceFor(*image, missing_reason)) == 0)
      advice.push_back(AdviceFor(*image, missing_reason));
  }
  diagnostics.Report(Code::kMissingSymbols,
                     absl::StrFormat("%.1f%% of the weight has frames without symbols: %s; %s",
                                     100 * (1 - shares[0]), absl::StrJoin(entries, ", "),
                                     absl::StrJoin(advice, "; ")));
}

void Unnamed::ReportUncertain(Diagnostics& diagnostics) const {
  std::vector<uint32_t> marks(recording_.sites.size());
  for (const SiteId site : uncertain_) marks[site] = 1;
  diagnostics.Report(
      Code::kEstimated,
      absl::StrFormat("%.2f%% of the weight has frames at addresses that a JIT gave to several "
                      "functions in turn, so their names may be wrong; record to a file with -k "
                      "mono and a jitdump, as from node --perf-prof",
                      100 * Shares(marks, 2)[1]));
}

void Unnamed::Report(Diagnostics& diagnostics) const {
  if (culprits_.size() > 1) ReportNameless(diagnostics);
  if (!uncertain_.empty()) ReportUncertain(diagnostics);
}

}  // namespace profconv::perf_data
