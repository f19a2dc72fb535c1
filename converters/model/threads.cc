#include "converters/model/threads.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"

namespace profconv {

std::string Thread::Name() const {
  const std::string id = absl::StrCat(pid, pid.empty() || tid.empty() ? "" : "/", tid);
  return id.empty() ? comm : absl::StrCat(comm.empty() ? "thread" : comm, " (", id, ")");
}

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

std::vector<Thread> ThreadsOf(const Profile& profile) {
  constexpr size_t kNotYet = SIZE_MAX;
  const int type = profile.default_type();
  std::vector<Thread> threads;
  std::vector<size_t> thread_of_labels(profile.label_set_count(), kNotYet);
  absl::flat_hash_map<std::pair<std::string, std::string>, size_t> thread_of_ids;
  absl::flat_hash_map<std::string, size_t> thread_of_comm;
  for (const SampleId sample : SamplesInTimeOrder(profile)) {
    if (profile.value(sample, type) == 0) continue;
    const LabelSetId labels = profile.labels_of(sample);
    size_t& index = thread_of_labels[labels];
    if (index == kNotYet) {
      Thread thread = {profile.LabelText(labels, kCommLabel), profile.LabelText(labels, kPidLabel),
                       profile.LabelText(labels, kTidLabel)};
      index =
          thread.pid.empty() && thread.tid.empty()
              ? thread_of_comm.try_emplace(thread.comm, threads.size()).first->second
              : thread_of_ids.try_emplace({thread.pid, thread.tid}, threads.size()).first->second;
      if (index == threads.size()) threads.push_back(std::move(thread));
    }
    threads[index].samples.push_back(sample);
  }
  for (Thread& thread : threads)
    thread.comm = profile.LabelText(profile.labels_of(thread.samples.back()), kCommLabel);
  return threads;
}

}  // namespace profconv
