#include "converters/formats/folded/tally.h"

#include <array>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "converters/base/status.h"
#include "converters/text/words.h"

namespace profconv::folded {
namespace {

// Folds the billionths in the last `weights` types into the first, as decimals.
absl::Status JoinFractions(int weights, Profile& profile) {
  int decimals = 0;
  int64_t scale = 1;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    for (int type = weights; type < 2 * weights; ++type) {
      for (; profile.value(sample, type) % (kBillion / scale) != 0; scale *= 10) ++decimals;
    }
  }
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    int64_t* values = &profile.mutable_value(sample, 0);
    for (int type = 0; type < weights; ++type) {
      if (__builtin_mul_overflow(values[type], scale, &values[type]) ||
          __builtin_add_overflow(values[type], values[weights + type] / (kBillion / scale),
                                 &values[type])) {
        return InputError(
            absl::StrCat("with ", decimals, " decimals, a weight does not fit in 64 bits"));
      }
    }
  }
  profile.KeepTypes(absl::Span<const int>({0, 1}).first(weights));
  for (int type = 0; type < weights; ++type) profile.mutable_type(type).set_decimals(decimals);
  return absl::OkStatus();
}

// stackcollapse-perf.pl cuts `Spin<void (int)>` to `Spin<void `. At the end of a stack that blank
// looks like padding, but where the function also calls others, the text shows its real name.
void RestoreFinalBlanks(const absl::flat_hash_set<LocationId>& padded_leaves, Profile& profile) {
  absl::flat_hash_map<absl::string_view, StringId> with_blank;
  for (StringId id = 1; id < profile.string_count(); ++id) {
    const absl::string_view name = profile.string(id);
    if (IsBlank(name.back())) with_blank.emplace(TrimRight(name), id);
  }
  for (const LocationId leaf : padded_leaves) {
    const FunctionId function = profile.location(leaf).function;
    const auto found = with_blank.find(profile.string(profile.function(function).name));
    if (found != with_blank.end()) profile.SetFunctionName(function, found->second);
  }
}

}  // namespace

Tally::Tally(int weights, const ReadContext& context)
    : weights_(weights), builder_(context.NewBuilder()), frames_(builder_, context.memory) {
  if (weights == 2) builder_.AddSampleType(kBeforeType, "count");
  const int last = builder_.AddSampleType(weights == 2 ? kAfterType : "samples", "count");
  builder_.metadata().set_default_sample_type(builder_.sample_type(last).name());
}

Frame FrameNamed(absl::string_view name) {
  // The hints of flamegraph.pl stay in the name, so that its colours survive a round trip.
  const uint32_t marks = absl::EndsWith(name, "_[k]")   ? ir::KERNEL
                         : absl::EndsWith(name, "_[i]") ? ir::INLINED
                                                        : ir::NO_MARK;
  return {.name = name, .marks = marks};
}

StackId Tally::StackOf(absl::Span<const absl::string_view> names) {
  std::vector<SharedFrames::Id> frames;
  frames.reserve(names.size());
  for (const absl::string_view name : names) frames.push_back(frame_lane_.Intern(FrameNamed(name)));
  const StackId stack = stacks_.Number(stack_lane_.Push(0, frames));
  stacks_.Locate([&](SharedFrames::Id id) { return frames_.Number(id); });
  return stack;
}

bool Tally::Add(StackId stack, const std::array<Decimal, 2>& weights, bool padded) {
  ++rows_;
  last_stack_ = stack;
  has_calls_ = has_calls_ || builder_.profile().parent(stack) != 0;
  if (padded) padded_leaves_.insert(builder_.profile().leaf(stack));
  if (!has_fractions_ && (weights[0].billionths != 0 || weights[1].billionths != 0)) {
    has_fractions_ = true;
    // These columns hold the billionths until Finish(). They have no names, since the place of a
    // new string among those of the frames would depend on where blocks end.
    for (int i = 0; i < weights_; ++i) builder_.AddSampleType("", "");
  }
  const SampleId sample = builder_.Sample(stack);
  for (int i = 0; i < weights_; ++i) {
    builder_.Add(sample, i, weights[i].whole);
    if (has_fractions_) builder_.Add(sample, weights_ + i, weights[i].billionths);
  }
  if (!builder_.status().ok()) return false;
  whole_sum_ += weights[0].whole;
  return true;
}

absl::StatusOr<Profile> Tally::Finish() {
  ASSIGN_OR_RETURN(Profile profile, std::move(builder_).Finish());
  if (!padded_leaves_.empty()) RestoreFinalBlanks(padded_leaves_, profile);
  if (has_fractions_) RETURN_IF_ERROR(JoinFractions(weights_, profile));
  return profile;
}

}  // namespace profconv::folded
