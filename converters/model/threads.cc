#include "converters/model/threads.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "converters/base/pages.h"

namespace profconv {

std::string Thread::Name() const {
  const std::string id = absl::StrCat(pid, pid.empty() || tid.empty() ? "" : "/", tid);
  return id.empty() ? comm : absl::StrCat(comm.empty() ? "thread" : comm, " (", id, ")");
}

namespace {

bool IsEarlier(const Profile& profile, SampleId a, SampleId b) {
  return profile.has_times() ? std::pair(profile.time_of(a), a) < std::pair(profile.time_of(b), b)
                             : a < b;
}

void SortByTime(const Profile& profile, std::vector<SampleId>& samples) {
  const auto earlier = [&](SampleId a, SampleId b) { return IsEarlier(profile, a, b); };
  if (!std::is_sorted(samples.begin(), samples.end(), earlier))
    std::sort(samples.begin(), samples.end(), earlier);
}

}  // namespace

std::vector<SampleId> SamplesInTimeOrder(const Profile& profile) {
  std::vector<SampleId> samples(profile.sample_count());
  std::iota(samples.begin(), samples.end(), 0);
  SortByTime(profile, samples);
  return samples;
}

std::vector<Thread> ThreadsOf(const Profile& profile) {
  constexpr size_t kNotYet = SIZE_MAX;
  const int type = profile.default_type();
  std::vector<Thread> threads;
  std::vector<size_t> thread_of_labels(profile.label_set_count(), kNotYet);
  absl::flat_hash_map<std::pair<std::string, std::string>, size_t> thread_of_ids;
  absl::flat_hash_map<std::string, size_t> thread_of_comm;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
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
    MakeRoom(threads[index].samples, 1);
    threads[index].samples.push_back(sample);
  }
  for (Thread& thread : threads) {
    SortByTime(profile, thread.samples);
    thread.comm = profile.LabelText(profile.labels_of(thread.samples.back()), kCommLabel);
  }
  std::sort(threads.begin(), threads.end(), [&](const Thread& a, const Thread& b) {
    return IsEarlier(profile, a.samples[0], b.samples[0]);
  });
  return threads;
}

}  // namespace profconv
