#include "converters/report/overview.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "converters/model/threads.h"

namespace profconv {
namespace {

constexpr size_t kBusiestThreads = 8;

std::vector<Overview::Share> HeaviestFirst(const std::map<std::string, int64_t>& weights) {
  std::vector<Overview::Share> shares;
  shares.reserve(weights.size());
  for (const auto& [name, weight] : weights) shares.push_back({name, weight});
  absl::c_stable_sort(
      shares, [](const auto& a, const auto& b) { return std::abs(a.weight) > std::abs(b.weight); });
  return shares;
}

void AddThreads(const Profile& profile, Overview& overview) {
  const int type = profile.default_type();
  const std::vector<Thread> threads = ThreadsOf(profile);
  std::vector<std::pair<int64_t, size_t>> ranking;
  for (const Thread& thread : threads) {
    int64_t weight = 0;
    for (const SampleId sample : thread.samples) weight += profile.value(sample, type);
    ranking.emplace_back(-weight, ranking.size());
  }
  absl::c_sort(ranking);
  overview.thread_count = threads.size();
  for (const auto& [rank, index] : absl::MakeSpan(ranking).subspan(0, kBusiestThreads)) {
    Overview::Activity& activity =
        overview.busiest_threads.emplace_back(Overview::Activity{threads[index].Name(), -rank});
    if (!overview.time_range.has_value()) continue;
    const auto [first, last] = *overview.time_range;
    activity.slices.resize(Overview::kSlices);
    for (const SampleId sample : threads[index].samples) {
      const __int128 slice = (__int128{profile.time_of(sample)} - first) * Overview::kSlices /
                             (__int128{last} - first + 1);
      activity.slices[static_cast<size_t>(slice)] += profile.value(sample, type);
    }
  }
}

}  // namespace

Overview Overview::Of(const Profile& profile) {
  std::vector<int64_t> by_labels(profile.label_set_count());
  std::vector<int64_t> by_mapping(profile.mapping_count());
  const int type = profile.default_type();
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    by_labels[profile.labels_of(sample)] += profile.value(sample, type);
    by_mapping[profile.location(profile.leaf(profile.stack_of(sample))).mapping] +=
        profile.value(sample, type);
  }
  std::map<std::string, std::map<std::string, int64_t>> values;
  for (LabelSetId id = 1; id < by_labels.size(); ++id) {
    for (const Label& label : profile.labels(id))
      values[std::string(profile.string(label.key))]
            [label.text != 0 ? std::string(profile.string(label.text))
                             : absl::StrCat(label.number)] += by_labels[id];
  }
  std::map<std::string, int64_t> files;
  for (MappingId id = 1; id < by_mapping.size(); ++id) {
    if (by_mapping[id] != 0 && profile.mapping(id).file() != 0)
      files[std::string(profile.string(profile.mapping(id).file()))] += by_mapping[id];
  }

  Overview overview{.binaries = HeaviestFirst(files)};
  for (const auto& [key, weights] : values) overview.labels[key] = HeaviestFirst(weights);
  if (profile.has_times()) {
    const auto [first, last] = absl::c_minmax_element(profile.data().samples().time());
    overview.time_range = {*first, *last};
  }
  AddThreads(profile, overview);
  return overview;
}

}  // namespace profconv
