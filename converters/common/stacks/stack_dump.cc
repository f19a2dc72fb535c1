#include "converters/common/stacks/stack_dump.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/text/numbers.h"

namespace profconv {

StackDump::StackDump(const ReadContext& context, ir::SampleType::Measure measure,
                     absl::string_view type, absl::string_view unit)
    : diagnostics_(context.diagnostics),
      damage_(context.diagnostics),
      builder_(context.NewBuilder()) {
  builder_.AddSampleType(type, unit, measure);
}

void StackDump::AddFrame(const Frame& frame) {
  // One frame past the limit is enough for Keep() to refuse the stack.
  if (frames_.size() + callers_.size() <= kMaxStackFrames)
    frames_.push_back(InternNamedOrAddress(builder_, frame));
}

void StackDump::AddHidden(int64_t line) {
  diagnostics_.Report(Code::kHiddenWeight, "frames that the text leaves out are [not shown]", line);
  AddFrame({.name = kNotShown});
}

void StackDump::StartCallees() {
  callers_.insert(callers_.end(), frames_.rbegin(), frames_.rend());
  frames_.clear();
}

absl::StatusOr<StackId> StackDump::Take(int64_t line) {
  StartCallees();
  if (callers_.size() > kMaxStackFrames) {
    callers_.clear();
    return TooDeepError(line);
  }
  StackId stack = 0;
  for (const LocationId frame : callers_) stack = builder_.Push(stack, frame);
  callers_.clear();
  ++kept_;
  return stack;
}

absl::Status StackDump::Keep(int64_t line, LabelSetId labels, int64_t weight) {
  ASSIGN_OR_RETURN(const StackId stack, Take(line));
  if (builder_.Add(builder_.Sample(stack, labels), 0, weight)) return absl::OkStatus();
  return InputError(line, builder_.status().message());
}

void StackDump::Drop(const Line& line, absl::string_view cause) {
  damage_.SkipRecord(line, cause);
  callers_.clear();
  frames_.clear();
}

absl::StatusOr<Profile> StackDump::Finish() && {
  RETURN_IF_ERROR(damage_.Check(kept_));
  return std::move(builder_).Finish();
}

LocationId InternNamedOrAddress(ProfileBuilder& builder, Frame frame) {
  if (!frame.name.empty()) return builder.InternFrame(frame);
  const std::string name = absl::StrCat("0x", absl::Hex(frame.address));
  frame.name = name;
  frame.marks |= ir::UNRESOLVED;
  return builder.InternFrame(frame);
}

bool ParseSourcePlace(absl::string_view place, Frame& frame) {
  const size_t colon = place.rfind(':');
  if (colon == place.npos) return false;
  const std::optional<int64_t> line = ParseCount(place.substr(colon + 1));
  if (!line.has_value()) return false;
  frame.file = place.substr(0, colon);
  frame.line = *line;
  return true;
}

}  // namespace profconv
