#include "converters/formats/speedscope/timeline.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/common/records/open_close.h"

namespace profconv::speedscope {
namespace {

class TimelineReader {
 public:
  TimelineReader(absl::Span<const LocationId> frames, ProfileBuilder& builder)
      : frames_(frames), builder_(builder), open_(builder) {}

  absl::StatusOr<Timeline> Sampled(const json::Value& profile) && {
    RETURN_IF_ERROR(profile["samples"].ForEach(
        ".samples", [&](const json::Value& stack) { return AddSample(stack); }));
    size_t count = 0;
    RETURN_IF_ERROR(profile["weights"].ForEach(".weights", [&](const json::Value& value) {
      const std::optional<__int128_t> weight = Amount(value);
      if (!weight.has_value()) return InputError(" is not a number, or is too large");
      if (*weight < 0) return InputError(" is negative");
      if (count < timeline_.spans.size()) timeline_.spans[count].billionths = *weight;
      ++count;
      return absl::OkStatus();
    }));
    if (count != timeline_.spans.size()) {
      return InputError(
          absl::StrCat(" has ", timeline_.spans.size(), " samples but ", count, " weights"));
    }
    return std::move(timeline_);
  }

  absl::StatusOr<Timeline> Evented(const json::Value& profile) && {
    RETURN_IF_ERROR(profile["events"].ForEach(
        ".events", [&](const json::Value& event) { return AddEvent(event); }));
    if (!open_.empty()) {
      return InputError(absl::StrCat(" ends with frame ", open_.innermost(), " still open"));
    }
    return std::move(timeline_);
  }

 private:
  absl::Status AddSample(const json::Value& indices) {
    StackId& stack = timeline_.spans.emplace_back().stack;
    return indices.ForEach("", [&](const json::Value& index) {
      const std::optional<size_t> frame = FrameIndex(index);
      if (!frame.has_value()) return InputError(" is not the index of a frame");
      stack = builder_.Push(stack, frames_[*frame]);
      return absl::OkStatus();
    });
  }

  // The time since the event before belongs to the stack that was open, which may be empty.
  absl::Status AddEvent(const json::Value& event) {
    const std::optional<__int128_t> at = Amount(event["at"]);
    if (!at.has_value()) return InputError(".at is not a number, or is too large");
    const std::optional<size_t> frame = FrameIndex(event["frame"]);
    if (!frame.has_value()) return InputError(".frame is not the index of a frame");
    const auto stretch = open_.AdvanceTo(*at);
    if (stretch.length < 0) return InputError(" is earlier than the event before it");
    if (stretch.length > 0) timeline_.spans.push_back({stretch.stack, stretch.length});

    const absl::string_view type = event["type"].String().value_or("");
    if (type == "O") {
      open_.Open(frames_[*frame], *frame);
    } else if (type != "C") {
      return InputError(".type is neither O nor C");
    } else if (open_.empty() || open_.innermost() != *frame) {
      return InputError(
          absl::StrCat(" closes frame ", *frame, ", which is not the innermost open frame"));
    } else {
      open_.CloseInnermost();
    }
    return absl::OkStatus();
  }

  std::optional<size_t> FrameIndex(const json::Value& value) const {
    const int64_t index = value.Integer().value_or(-1);
    if (index < 0 || index >= std::ssize(frames_)) return std::nullopt;
    return index;
  }

  std::optional<__int128_t> Amount(const json::Value& value) {
    const std::optional<Decimal> number = value.Number();
    if (!number.has_value()) return std::nullopt;
    timeline_.rounded |= number->rounded;
    return json::Billionths(*number);
  }

  absl::Span<const LocationId> frames_;
  ProfileBuilder& builder_;
  Timeline timeline_;
  OpenFrames<__int128_t, size_t> open_;  // Each with its index in the file.
};

}  // namespace

absl::StatusOr<Timeline> ReadTimeline(const json::Value& profile,
                                      absl::Span<const LocationId> frames,
                                      ProfileBuilder& builder) {
  const absl::string_view type = profile["type"].String().value_or("");
  if (type == "sampled") return TimelineReader(frames, builder).Sampled(profile);
  if (type == "evented") return TimelineReader(frames, builder).Evented(profile);
  return InputError(".type is neither sampled nor evented");
}

}  // namespace profconv::speedscope
