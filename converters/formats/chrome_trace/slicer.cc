#include "converters/formats/chrome_trace/slicer.h"

#include <algorithm>

#include "converters/base/status.h"
#include "converters/common/json/document.h"

namespace profconv::chrome_trace {
namespace {

constexpr uint32_t kNoNode = UINT32_MAX;
constexpr size_t kSamplesInGroup = 256;
constexpr size_t kSamplesPerCheckpoint = 8;

}  // namespace

Slicer::Slicer(const NameTree& tree, Lengths lengths)
    : tree_(tree), lengths_(lengths), depths_(tree.size(), 1) {
  for (uint32_t node = 1; node < tree.size(); ++node) {
    if (tree.parent(node) != 0) depths_[node] = depths_[tree.parent(node)] + 1;
  }
}

// An end past json::kMaxNanoseconds is not exact.
Stretch Slicer::Place(size_t sample, int64_t now) const {
  const ThreadTrack::Entry entry = (*track_)[sample];
  if (const int64_t usual = lengths_.usual; usual > 0) {
    const int64_t start = std::max(now, entry.time);
    const int64_t gap = sample + 1 < track_->size() ? (*track_)[sample + 1].time - start : usual;
    return {start, start + (gap < 2 * usual ? std::max<int64_t>(gap, 1) : usual)};
  }
  const __int128_t length = static_cast<__int128_t>(entry.weight) * lengths_.per_weight;
  if (entry.time - now >= (sample == 0 ? 1 : length)) now = entry.time;
  return {now, static_cast<int64_t>(std::min<__int128_t>(now + length, INT64_MAX))};
}

absl::Status Slicer::Cut(const ThreadTrack& track) {
  if (lengths_.usual > 0 && track[track.size() - 1].time > json::kMaxNanoseconds / 2)
    return InputError("the samples span more time than a trace can hold");
  track_ = &track;
  shared_.assign(track.size(), 0);
  least_shared_.assign(track.size() / kSamplesInGroup + 1, UINT16_MAX);
  checkpoints_.resize(track.size() / kSamplesPerCheckpoint + 1);
  int64_t now = 0;
  for (size_t i = 0; i < track.size(); ++i) {
    if (i % kSamplesPerCheckpoint == 0) checkpoints_[i / kSamplesPerCheckpoint] = now;
    const Stretch placed = Place(i, now);
    if (placed.end > json::kMaxNanoseconds)
      return InputError("the weights add up to more time than a trace can hold");
    if (i > 0 && placed.start == now)
      shared_[i] = std::min<uint32_t>(SharedDepth(track[i - 1].node, track[i].node), UINT16_MAX);
    least_shared_[i / kSamplesInGroup] = std::min(least_shared_[i / kSamplesInGroup], shared_[i]);
    now = placed.end;
  }
  return absl::OkStatus();
}

Stretch Slicer::stretch(size_t sample) const {
  Stretch placed{0, checkpoints_[sample / kSamplesPerCheckpoint]};
  for (size_t i = sample - sample % kSamplesPerCheckpoint; i <= sample; ++i)
    placed = Place(i, placed.end);
  return placed;
}

void Slicer::SlicesFrom(size_t sample, std::vector<std::pair<uint32_t, int64_t>>& slices) const {
  slices.clear();
  size_t after = sample;
  int64_t end = 0;
  for (uint32_t node = (*track_)[sample].node; node != kNoNode && depths_[node] > shared_[sample];
       node = CallerOf(node)) {
    const size_t next = NextShallower(std::max(after, sample + 1), depths_[node]);
    if (std::exchange(after, next) != next) end = stretch(after - 1).end;
    slices.emplace_back(node, end);
  }
}

size_t Slicer::NextShallower(size_t sample, uint32_t depth) const {
  while (sample < shared_.size() && shared_[sample] >= depth) {
    const size_t group = sample / kSamplesInGroup;
    sample = least_shared_[group] >= depth ? (group + 1) * kSamplesInGroup : sample + 1;
  }
  return std::min(sample, shared_.size());
}

uint32_t Slicer::CallerOf(uint32_t node) const {
  return tree_.parent(node) != 0 ? tree_.parent(node) : kNoNode;
}

uint32_t Slicer::SharedDepth(uint32_t a, uint32_t b) const {
  // A caller has a lower number than its callees.
  while (a != b && a != kNoNode && b != kNoNode) (a > b ? a : b) = CallerOf(std::max(a, b));
  return a == b && a != kNoNode ? depths_[a] : 0;
}

}  // namespace profconv::chrome_trace
