// Stacks that a tool prints one after another, each with a frame to a line and the leaf first.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/common/lines/damage.h"
#include "converters/model/builder.h"
#include "converters/model/meaning.h"
#include "converters/plugin/reader.h"

namespace profconv {

// The key of the label for what a thread was doing, such as "BLOCKED" or "chan receive".
inline constexpr absl::string_view kThreadStateLabel = "state";

// Collects the frames of one stack at a time into a profile with one sample type.
class StackDump {
 public:
  explicit StackDump(const ReadContext& context,
                     ir::SampleType::Measure measure = ir::SampleType::UNKNOWN,
                     absl::string_view type = kSamplesType, absl::string_view unit = "count");

  ProfileBuilder& builder() { return builder_; }
  DamageLog& damage() { return damage_; }
  bool has_frames() const { return !frames_.empty() || !callers_.empty(); }

  // Adds the caller of the last frame. A frame with no name is named by its address.
  void AddFrame(const Frame& frame);
  // Adds [not shown] for frames that the text leaves out at `line`.
  void AddHidden(int64_t line);
  // The frames that follow, again from their leaf on, are called by all the frames so far.
  void StartCallees();

  // Each of these ends the stack. `line` is where it starts. Take() leaves it to the caller to add.
  absl::StatusOr<StackId> Take(int64_t line);
  absl::Status Keep(int64_t line, LabelSetId labels, int64_t weight = 1);
  void Drop(const Line& line, absl::string_view cause);

  absl::StatusOr<Profile> Finish() &&;

 private:
  Diagnostics& diagnostics_;
  DamageLog damage_;
  ProfileBuilder builder_;
  std::vector<LocationId> callers_;  // Root first.
  std::vector<LocationId> frames_;   // Leaf first.
  int64_t kept_ = 0;
};

// "0x44a068": the name of a frame that has only an address.
LocationId InternNamedOrAddress(ProfileBuilder& builder, Frame frame);

// Fills in the file and line of `frame` from "file:line". False if `place` has another shape.
bool ParseSourcePlace(absl::string_view place, Frame& frame);

}  // namespace profconv
