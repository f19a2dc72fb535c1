#include "converters/common/writing/thread_tracks.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/model/preorder.h"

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

std::vector<SampleId> SamplesInTimeOrder(const Profile& profile) {
  std::vector<SampleId> samples(profile.sample_count());
  std::iota(samples.begin(), samples.end(), 0);
  const auto earlier = [&](SampleId a, SampleId b) {
    return profile.time_of(a) < profile.time_of(b);
  };
  if (profile.has_times() && !std::is_sorted(samples.begin(), samples.end(), earlier))
    std::stable_sort(samples.begin(), samples.end(), earlier);
  return samples;
}

std::vector<ThreadSamples> SamplesByThread(const Profile& profile) {
  constexpr size_t kNotYet = SIZE_MAX;
  const int type = profile.default_type();
  std::vector<ThreadSamples> threads;
  std::vector<size_t> thread_of_labels(profile.label_set_count(), kNotYet);
  absl::flat_hash_map<std::pair<std::string, std::string>, size_t> thread_of_ids;
  absl::flat_hash_map<std::string, size_t> thread_of_comm;
  for (const SampleId sample : SamplesInTimeOrder(profile)) {
    if (profile.value(sample, type) == 0) continue;
    const LabelSetId labels = profile.labels_of(sample);
    size_t& index = thread_of_labels[labels];
    if (index == kNotYet) {
      ThreadSamples thread = {profile.LabelText(labels, kCommLabel),
                              profile.LabelText(labels, kPidLabel),
                              profile.LabelText(labels, kTidLabel)};
      index =
          thread.pid.empty() && thread.tid.empty()
              ? thread_of_comm.try_emplace(thread.comm, threads.size()).first->second
              : thread_of_ids.try_emplace({thread.pid, thread.tid}, threads.size()).first->second;
      if (index == threads.size()) threads.push_back(std::move(thread));
    }
    threads[index].samples.push_back(sample);
  }
  for (ThreadSamples& thread : threads)
    thread.comm = profile.LabelText(profile.labels_of(thread.samples.back()), kCommLabel);
  return threads;
}

std::vector<uint32_t> PlacesInFlameGraph(const NameTree& tree) {
  std::vector<uint32_t> parents(tree.size());
  for (uint32_t node = 0; node < parents.size(); ++node) parents[node] = tree.parent(node);
  return PreorderPlaces(parents, [&](uint32_t node) { return tree.name(node); });
}

std::vector<ThreadTrack> TracksOfThreads(const Profile& profile, const NameTree& tree) {
  const std::vector<ThreadSamples> threads = SamplesByThread(profile);
  const bool in_order = profile.ordered() || profile.has_times();
  const std::vector<uint32_t> places =
      in_order ? std::vector<uint32_t>() : PlacesInFlameGraph(tree);
  const int type = profile.default_type();
  std::vector<ThreadTrack> tracks;
  for (const ThreadSamples& thread : threads) {
    ThreadTrack& track = tracks.emplace_back();
    track.comm = thread.comm;
    track.pid = thread.pid.empty() ? "" : ThreadIdAsJson(thread.pid);
    track.tid = thread.tid.empty() ? "" : ThreadIdAsJson(thread.tid);
    for (const SampleId sample : thread.samples) {
      int64_t time = 0;
      if (profile.has_times() &&
          __builtin_sub_overflow(profile.time_of(sample), profile.time_of(threads[0].samples[0]),
                                 &time))
        time = INT64_MAX;
      track.entries.push_back(
          {tree.node_of(profile.stack_of(sample)), profile.value(sample, type), time});
    }
    if (!in_order) SumAndSortEntries(places, track.entries);
  }
  MakeUpMissingIds(&ThreadTrack::pid, 0, false, tracks);
  MakeUpMissingIds(&ThreadTrack::tid, 1, true, tracks);
  return tracks;
}

std::optional<int64_t> NanosecondsPerValue(const Profile& profile) {
  const auto nanoseconds_in = [](absl::string_view unit) -> int64_t {
    if (unit == "seconds") return 1'000'000'000;
    if (unit == "milliseconds") return 1'000'000;
    if (unit == "microseconds") return 1000;
    return unit == "nanoseconds" ? 1 : 0;
  };
  const int type = profile.default_type();
  int64_t length = nanoseconds_in(profile.type_unit(type));
  const ir::Metadata& metadata = profile.metadata();
  if (length == 0 && profile.type_name(type) == "samples" &&
      __builtin_mul_overflow(metadata.period(),
                             nanoseconds_in(profile.string(metadata.period_unit())), &length))
    return std::nullopt;
  for (uint32_t decimal = 0; decimal < profile.type(type).decimals(); ++decimal) length /= 10;
  return length > 0 ? std::optional(length) : std::nullopt;
}

}  // namespace profconv
