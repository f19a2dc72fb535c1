// Turns the records of `perf script` into a profile. The line reader and the block parsers share
// one.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "converters/formats/perf_script/grammar.h"
#include "converters/model/intern/shared_frames.h"
#include "converters/model/intern/shared_stacks.h"
#include "converters/plugin/reader.h"

namespace profconv::perf_script {

SharedFrames::Id InternFrame(const FrameLine& line, bool with_address, SharedFrames::Lane& lane);

// perf prints "(inlined)" in place of the binary. The function that the code was inlined into is
// its caller, with the same address. `frames` are outermost first.
void JoinInlinedFrames(SharedFrames::Id caller, absl::Span<SharedFrames::Id> frames,
                       SharedFrames::Lane& lane);

class Recording {
 public:
  // What the records of one thread and event have in common.
  struct Origin {
    LabelSetId labels = 0;
    int type = 0;  // The event's sample type; 0 if the text names no event and gives no period.
    bool unused = false;  // The conversion takes another type, so only this one's total is kept.
  };

  explicit Recording(const ReadContext& context);

  ProfileBuilder& builder() { return builder_; }
  SharedFrames& frames() { return frames_; }
  SharedStacks& stacks() { return stacks_; }

  // For the line reader: the node in which `callers` calls `frames`, which are innermost first.
  SharedStacks::Node Push(SharedStacks::Node callers, absl::Span<const FrameLine> frames);
  // The node in which `callers` calls the frames of another node.
  SharedStacks::Node Graft(SharedStacks::Node callers, SharedStacks::Node callees);
  SharedStacks::Node NotShown();
  StackId Number(SharedStacks::Node node) {
    const StackId stack = stacks_.Number(node);
    stacks_.Locate([&](SharedFrames::Id frame) { return frames_.Number(frame); });
    return stack;
  }

  // To be called before the frames of a record with inlined ones are pushed. Block parsers that
  // were made earlier must not be used after it.
  void ExpectInlined();
  bool has_inlined() const { return has_inlined_; }
  bool keeps_addresses() const { return keeps_addresses_; }

  Origin InternOrigin(const Head& head);

  // False if the builder has failed.
  bool Add(Origin origin, StackId stack, std::optional<int64_t> time, int64_t period) {
    ++records_;
    ++records_of_type_[origin.type];
    if (time == Head::kEndOfTime) {
      time = last_time_;
    } else if (time.has_value()) {
      last_time_ = *time;
      earliest_ = std::min(earliest_, *time);
      latest_ = std::max(latest_, *time);
    }
    const SampleId sample =
        origin.unused ? SumOfUnused(origin.type, time) : builder_.Event(stack, origin.labels, time);
    return builder_.Add(sample, 0, 1) &&
           (origin.type == 0 || builder_.Add(sample, origin.type, period));
  }

  int64_t records() const { return records_; }
  int64_t last_time() const { return last_time_; }
  bool HasEvent(absl::string_view event) const { return events_.contains(event); }

  absl::StatusOr<Profile> Finish();

 private:
  // An event has two types if only some of its records have a period.
  struct EventTypes {
    int with_period = 0;
    int without_period = 0;
  };

  int TypeOf(const Head& head);
  bool IsUnused(int type) const;
  SampleId SumOfUnused(int type, std::optional<int64_t> time);

  const ReadContext& context_;
  ProfileBuilder builder_;
  SharedFrames frames_;
  SharedStacks stacks_{builder_};
  SharedFrames::Lane frame_lane_{frames_};
  SharedStacks::Lane stack_lane_{stacks_};
  bool keeps_addresses_;
  bool has_inlined_ = false;
  absl::flat_hash_map<std::string, EventTypes> events_;
  absl::flat_hash_map<int, SampleId> unused_sums_;  // By type.

  int64_t records_ = 0;
  std::vector<int64_t> records_of_type_{0};
  int64_t last_time_ = 0;
  int64_t earliest_ = INT64_MAX;
  int64_t latest_ = 0;
};

}  // namespace profconv::perf_script
