#include "converters/formats/speedscope/timeline.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"

namespace profconv::speedscope {
namespace {

class TimelineReader {
 public:
  TimelineReader(json::Stream& stream, FileStacks& stacks, MemoryBudget& memory)
      : stream_(stream),
        stacks_(stacks),
        timeline_{.spans = std::pmr::deque<Timeline::Span>(&memory)} {}

  absl::StatusOr<Timeline> Read() && {
    RETURN_IF_ERROR(stream_.ForEachMember([&](absl::string_view key) { return ReadMember(key); }));
    if (type_ != "sampled" && type_ != "evented")
      return InputError(".type is neither sampled nor evented");
    if (!(type_ == "evented" ? has_events_ : has_samples_))
      return InputError(type_ == "evented" ? ".events is missing" : ".samples is missing");
    if (open_ != 0)
      return InputError(absl::StrCat(" ends with frame ", stacks_.frame(open_), " still open"));
    if (samples_ != weights_)
      return InputError(absl::StrCat(" has ", samples_, " samples but ", weights_, " weights"));
    return std::move(timeline_);
  }

 private:
  absl::Status ReadMember(absl::string_view key) {
    const auto each = [&](absl::Status (TimelineReader::*add)(const json::Value&)) {
      return stream_.ForEachItem(absl::StrCat(".", key),
                                 [&](const json::Value& item) { return (this->*add)(item); });
    };
    has_samples_ |= key == "samples";
    has_events_ |= key == "events";
    if (has_events_ && (has_samples_ || key == "weights"))
      return InputError(" has both samples and events");
    if (key == "samples") return each(&TimelineReader::AddSample);
    if (key == "weights") return each(&TimelineReader::AddWeight);
    if (key == "events") return each(&TimelineReader::AddEvent);
    if (key != "type" && key != "name" && key != "unit" && key != "endValue")
      return absl::OkStatus();
    json::Document member;
    RETURN_IF_ERROR(stream_.Take(member));
    const json::Value value = member.root();
    if (key == "type") type_ = value.Text();
    if (key == "name") timeline_.name = std::string(value.String().value_or(""));
    if (key == "unit" && value.present()) timeline_.unit = value.Text();
    if (key == "endValue") timeline_.end_value = value.Number();
    return absl::OkStatus();
  }

  Timeline::Span& SpanAt(size_t index) {
    return index < timeline_.spans.size() ? timeline_.spans[index] : timeline_.spans.emplace_back();
  }

  absl::Status AddSample(const json::Value& indices) {
    Timeline::Span& span = SpanAt(samples_++);
    return indices.ForEach("", [&](const json::Value& index) -> absl::Status {
      ASSIGN_OR_RETURN(span.stack, stacks_.Push(span.stack, index));
      return absl::OkStatus();
    });
  }

  absl::Status AddWeight(const json::Value& value) {
    const std::optional<__int128_t> weight = Amount(value);
    if (!weight.has_value()) return InputError(" is not a number, or is too large");
    if (*weight < 0) return InputError(" is negative");
    SpanAt(weights_++).billionths = *weight;
    return absl::OkStatus();
  }

  // The time since the event before belongs to the stack that was open, which may be empty.
  absl::Status AddEvent(const json::Value& event) {
    const auto [type, time, frame] = event.Members("type", "at", "frame");
    const std::optional<__int128_t> at = Amount(time);
    if (!at.has_value()) return InputError(".at is not a number, or is too large");
    if (frame.Integer().value_or(-1) < 0) return InputError(".frame is not the index of a frame");
    const __int128_t length = *at - std::exchange(now_, at).value_or(*at);
    if (length < 0) return InputError(" is earlier than the event before it");
    if (length > 0) timeline_.spans.push_back({open_, length});
    if (type.String() == "O") {
      ASSIGN_OR_RETURN(open_, stacks_.Push(open_, frame));
    } else if (type.String() != "C") {
      return InputError(".type is neither O nor C");
    } else if (open_ == 0 || stacks_.frame(open_) != frame.Integer()) {
      return InputError(
          absl::StrCat(" closes frame ", frame.Text(), ", which is not the innermost open frame"));
    } else {
      open_ = stacks_.parent(open_);
    }
    return absl::OkStatus();
  }

  std::optional<__int128_t> Amount(const json::Value& value) {
    const std::optional<Decimal> number = value.Number();
    if (!number.has_value()) return std::nullopt;
    timeline_.rounded |= number->rounded;
    return json::Billionths(*number);
  }

  json::Stream& stream_;
  FileStacks& stacks_;
  Timeline timeline_;
  std::string type_;
  bool has_samples_ = false;
  bool has_events_ = false;
  size_t samples_ = 0;
  size_t weights_ = 0;
  uint32_t open_ = 0;  // The stack that the events so far leave open.
  std::optional<__int128_t> now_;
};

}  // namespace

FileStacks::FileStacks(MemoryBudget& memory) : charge_(&memory) {
  table_.add_parent(0);
  table_.add_location(0);
}

absl::StatusOr<uint32_t> FileStacks::Push(uint32_t caller, const json::Value& index) {
  constexpr size_t kBytesPerStack = 32;
  const int64_t frame = index.Integer().value_or(-1);
  if (frame < 0 || frame > INT32_MAX) return InputError(" is not the index of a frame");
  const uint32_t fresh = table_.parent_size();
  const uint32_t stack = index_.Intern(caller, frame, table_);
  if (stack == fresh) {
    if (fresh > kMaxColumnEntries) return InputError("the file has too many stacks");
    RETURN_IF_ERROR(charge_.Add(kBytesPerStack));
  }
  return stack;
}

absl::StatusOr<std::vector<StackId>> FileStacks::AddTo(
    ProfileBuilder& builder, const std::vector<LocationId>& frames) const {
  std::vector<StackId> stacks(table_.parent_size());
  for (uint32_t stack = 1; stack < stacks.size(); ++stack) {
    if (frame(stack) >= std::ssize(frames)) {
      return InputError(absl::StrCat("a profile refers to frame ", frame(stack),
                                     ", but shared.frames has only ", frames.size()));
    }
    stacks[stack] = builder.Push(stacks[parent(stack)], frames[frame(stack)]);
  }
  return stacks;
}

absl::StatusOr<Timeline> ReadTimeline(json::Stream& stream, FileStacks& stacks,
                                      MemoryBudget& memory) {
  if (stream.At('{')) return TimelineReader(stream, stacks, memory).Read();
  json::Document other;  // It is parsed, so that a fault of syntax is named as such.
  RETURN_IF_ERROR(stream.Take(other));
  return InputError(" is not an object");
}

}  // namespace profconv::speedscope
