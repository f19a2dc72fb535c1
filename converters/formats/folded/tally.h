// Adds up folded stacks. The line reader and the block parsers share one.

#pragma once

#include <cstdint>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "converters/formats/folded/grammar.h"
#include "converters/model/intern/shared_frames.h"
#include "converters/model/intern/shared_stacks.h"
#include "converters/plugin/reader.h"

namespace profconv::folded {

Frame FrameNamed(absl::string_view name);

// Whole parts and fractions are summed apart. Only the end shows which power of ten makes all the
// sums whole.
class Tally {
 public:
  Tally(int weights, const ReadContext& context);

  int weights() const { return weights_; }
  int64_t rows() const { return rows_; }
  bool has_calls() const { return has_calls_; }
  StackId last_stack() const { return last_stack_; }
  // The sum of the first weights, unless any has a fraction.
  std::optional<int64_t> whole_sum() const {
    return has_fractions_ ? std::nullopt : std::optional(whole_sum_);
  }
  ProfileBuilder& builder() { return builder_; }

  SharedFrames& frames() { return frames_; }
  SharedStacks& stacks() { return stacks_; }
  // For the line reader.
  StackId StackOf(absl::Span<const absl::string_view> names);

  // `padded` is as in Row. False if the builder has failed.
  bool Add(StackId stack, const std::array<Decimal, 2>& weights, bool padded);

  absl::StatusOr<Profile> Finish();

 private:
  int weights_;
  ProfileBuilder builder_;
  SharedFrames frames_;
  SharedStacks stacks_{builder_};
  SharedFrames::Lane frame_lane_{frames_};
  SharedStacks::Lane stack_lane_{stacks_};
  bool has_fractions_ = false;  // Then the builder has a second type for each weight.
  int64_t rows_ = 0;
  int64_t whole_sum_ = 0;
  StackId last_stack_ = 0;
  bool has_calls_ = false;
  absl::flat_hash_set<LocationId> padded_leaves_;
};

}  // namespace profconv::folded
