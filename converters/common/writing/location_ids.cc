#include "converters/common/writing/location_ids.h"

#include <algorithm>
#include <utility>

#include "converters/model/intern/pair_index.h"

namespace profconv {

LocationIds::LocationIds(const Profile& profile, uint32_t joining)
    : runs_(profile.data().stacks().location().data()),
      rests_(profile.data().stacks().parent().data()) {
  const uint32_t run_count = JoinFrames(profile, joining);
  std::vector<uint8_t> used(profile.stack_count());
  for (const StackId stack : profile.data().samples().stack()) used[stack] = 1;
  std::vector<StackId> example_of(run_count);
  for (StackId stack = used.size() - 1; stack > 0; --stack) {
    if (used[stack] == 0) continue;
    used[rests_[stack]] = 1;
    example_of[runs_[stack]] = stack;
  }
  for (const StackId stack : example_of) {
    if (stack != 0) examples_.push_back(stack);
  }
  if (run_count > profile.location_count()) {
    std::stable_sort(examples_.begin(), examples_.end(),
                     [&](StackId a, StackId b) { return profile.leaf(a) < profile.leaf(b); });
  }
  id_of_run_ = std::move(example_of);
  for (size_t i = 0; i < examples_.size(); ++i) id_of_run_[runs_[examples_[i]]] = i + 1;
}

uint32_t LocationIds::JoinFrames(const Profile& profile, uint32_t joining) {
  uint32_t run_count = profile.location_count();
  const auto& marks = profile.data().locations().marks();
  const auto is_joined = [=](uint32_t bits) { return (bits & joining) != 0; };
  if (std::none_of(marks.begin(), marks.end(), is_joined)) return run_count;

  joined_runs_.assign(runs_, runs_ + profile.stack_count());
  joined_rests_.assign(rests_, rests_ + profile.stack_count());
  runs_ = joined_runs_.data();
  rests_ = joined_rests_.data();
  PairIndex longer_runs;
  for (StackId stack = 1; stack < profile.stack_count(); ++stack) {
    const StackId parent = profile.parent(stack);
    const LocationId leaf = profile.leaf(stack);
    if (parent == 0 || !is_joined(marks[static_cast<int>(leaf)])) continue;
    joined_runs_[stack] = longer_runs.FindOrInsert(runs_[parent], leaf, run_count);
    joined_rests_[stack] = rests_[parent];
    if (runs_[stack] == run_count) ++run_count;
  }
  return run_count;
}

}  // namespace profconv
