#include "converters/common/writing/thread_tracks.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/model/meaning.h"
#include "converters/model/preorder.h"
#include "converters/model/threads.h"
#include "converters/model/units.h"

namespace profconv {
namespace {

std::string ThreadIdAsJson(const std::string& id) {
  int32_t number = 0;
  return absl::SimpleAtoi(id, &number) && absl::StrCat(number) == id ? id : JsonString(id);
}

void SumAndSortEntries(const std::vector<uint32_t>& places,
                       std::vector<ThreadTrack::Entry>& entries) {
  std::sort(entries.begin(), entries.end(),
            [&](const auto& a, const auto& b) { return places[a.node] < places[b.node]; });
  size_t kept = 0;
  for (const ThreadTrack::Entry& entry : entries) {
    if (kept > 0 && entries[kept - 1].node == entry.node) {
      entries[kept - 1].weight += entry.weight;
    } else {
      entries[kept++] = entry;
    }
  }
  entries.resize(kept);
}

// Fills each empty `id` with a number from `next` on that no track has, so that no two threads
// become one. With `each_its_own`, each gets another number.
void MakeUpMissingIds(std::string ThreadTrack::*id, int64_t next, bool each_its_own,
                      std::vector<ThreadTrack>& tracks) {
  std::set<std::string> taken;
  for (const ThreadTrack& track : tracks) taken.insert(track.*id);
  for (ThreadTrack& track : tracks) {
    if (!(track.*id).empty()) continue;
    while (taken.contains(absl::StrCat(next))) ++next;
    track.*id = absl::StrCat(next);
    next += each_its_own ? 1 : 0;
  }
}

}  // namespace

std::vector<uint32_t> PlacesInFlameGraph(const NameTree& tree) {
  std::vector<uint32_t> parents(tree.size());
  for (uint32_t node = 0; node < parents.size(); ++node) parents[node] = tree.parent(node);
  return PreorderPlaces(parents, [&](uint32_t node) { return tree.name(node); });
}

std::vector<ThreadTrack> TracksOfThreads(const Profile& profile, const NameTree& tree) {
  const int64_t start = StartOfTracks(profile);
  std::vector<Thread> threads = ThreadsOf(profile);
  const bool in_order = profile.ordered() || profile.has_times();
  const std::vector<uint32_t> places =
      in_order ? std::vector<uint32_t>() : PlacesInFlameGraph(tree);
  const int type = profile.default_type();
  std::vector<ThreadTrack> tracks;
  for (Thread& thread : threads) {
    ThreadTrack& track = tracks.emplace_back();
    track.comm = thread.comm;
    track.pid = thread.pid.empty() ? "" : ThreadIdAsJson(thread.pid);
    track.tid = thread.tid.empty() ? "" : ThreadIdAsJson(thread.tid);
    track.profile_ = &profile;
    track.tree_ = &tree;
    track.type_ = type;
    track.start_ = start;
    if (in_order) {
      track.samples_ = std::move(thread.samples);
      continue;
    }
    for (const SampleId sample : thread.samples)
      track.sums_.push_back({tree.node_of(profile.stack_of(sample)), profile.value(sample, type)});
    SumAndSortEntries(places, track.sums_);
  }
  MakeUpMissingIds(&ThreadTrack::pid, 0, false, tracks);
  MakeUpMissingIds(&ThreadTrack::tid, 1, true, tracks);
  return tracks;
}

int64_t StartOfTracks(const Profile& profile) {
  return profile.has_times() ? *absl::c_min_element(profile.data().samples().time()) : 0;
}

int64_t UsualDistance(const std::vector<ThreadTrack>& tracks) {
  constexpr size_t kEnough = 10'000;  // Of each thread.
  std::vector<int64_t> distances;
  for (const ThreadTrack& track : tracks) {
    for (size_t i = 1; i < track.size(); i += track.size() / kEnough + 1) {
      if (track[i].time > track[i - 1].time) distances.push_back(track[i].time - track[i - 1].time);
    }
  }
  if (distances.empty()) return 1'000'000;
  const auto middle = distances.begin() + (std::ssize(distances) - 1) / 2;
  absl::c_nth_element(distances, middle);
  return std::min<int64_t>(*middle, 100'000'000);
}

std::optional<int64_t> NanosecondsPerValue(const Profile& profile) {
  const int type = profile.default_type();
  const ir::SampleType& meaning = profile.type(type);
  const UnitSize unit = SizeOfUnit(profile.type_unit(type));
  const bool counts_time = meaning.role() == ir::SampleType::SAMPLE_COUNT && MeasuresTime(meaning);
  int64_t length = unit.is_time() ? unit.size : counts_time ? meaning.interval() : 0;
  for (uint32_t decimal = 0; decimal < profile.type(type).decimals(); ++decimal) length /= 10;
  return length > 0 ? std::optional(length) : std::nullopt;
}

}  // namespace profconv
