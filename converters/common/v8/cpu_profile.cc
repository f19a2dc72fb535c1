#include "converters/common/v8/cpu_profile.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "converters/base/pages.h"
#include "converters/base/status.h"
#include "converters/common/v8/call_frame.h"

namespace profconv::v8 {

absl::Status CpuProfile::AddFrameAndHits(int64_t id, const json::Value& node) {
  const json::Value hit_count = node["hitCount"];
  const int64_t hits = hit_count.present() ? hit_count.Integer().value_or(-1) : 0;
  if (hits < 0) return InputError(".hitCount is not a count");
  if (hits > 0) hits_.emplace_back(id, hits);
  ASSIGN_OR_RETURN(const LocationId frame, InternFrameOf(node, builder_));
  if (!nodes_.Add(id, frame)) return InputError(absl::StrCat(" repeats the id ", id));
  if (const json::Value lines = node["positionTicks"];
      builder_.detail().sources && lines.present()) {
    for (const json::Value& entry : lines.Items()) {
      const auto [line, ticks] = entry.Members("line", "ticks");
      const int64_t count = std::min<int64_t>(ticks.Integer().value_or(0), INT32_MAX);
      if (count <= 0 || line.Integer().value_or(0) <= 0) continue;
      auto& ends =
          lines_.try_emplace(id, Lines{decltype(Lines::ends)(&memory_)}).first->second.ends;
      ends.emplace_back((ends.empty() ? 0 : ends.back().first) + count, *line.Integer());
    }
  }
  return memory_.Check();
}

absl::Status CpuProfile::AddNode(const json::Value& node) {
  const auto [own, parent, children] = node.Members("id", "parent", "children");
  const std::optional<int64_t> id = own.Integer();
  if (!id.has_value()) return InputError(" has no id");
  RETURN_IF_ERROR(AddFrameAndHits(*id, node));
  if (parent.present()) {
    const std::optional<int64_t> caller = parent.Integer();
    if (!caller.has_value()) return InputError(".parent is not the id of a node");
    nodes_.Link(*caller, *id);
  }
  if (!children.present()) return absl::OkStatus();
  return children.ForEach(".children", [&](const json::Value& child) {
    const std::optional<int64_t> callee = child.Integer();
    if (!callee.has_value()) return InputError(" is not the id of a node");
    nodes_.Link(*id, *callee);
    return absl::OkStatus();
  });
}

absl::Status CpuProfile::AddTree(const json::Value& head) {
  int64_t spare_id = INT64_MIN;  // The oldest files list no samples, and so need no ids.
  return WalkTree(
      head, [&](const json::Value& node, std::optional<int64_t> parent) -> absl::StatusOr<int64_t> {
        const int64_t id = node["id"].Integer().value_or(spare_id++);
        RETURN_IF_ERROR(AddFrameAndHits(id, node));
        if (parent.has_value()) nodes_.Link(*parent, id);
        return id;
      });
}

absl::Status CpuProfile::AddSample(const json::Value& id) {
  const std::optional<int64_t> number = id.Integer();
  if (!number.has_value()) return InputError(" is not the id of a node");
  samples_.push_back(*number);
  return absl::OkStatus();
}

absl::Status CpuProfile::AddTimeDelta(const json::Value& microseconds) {
  std::optional<int64_t> time = microseconds.Nanoseconds(json::kMicrosecond);
  if (time.has_value() && !times_.empty()) *time += times_.back();
  return AddTime(time);
}

absl::Status CpuProfile::AddTimestamp(const json::Value& microseconds) {
  absolute_times_ = true;
  return AddTime(microseconds.Nanoseconds(json::kMicrosecond));
}

absl::Status CpuProfile::AddTime(std::optional<int64_t> time) {
  if (!time.has_value() || std::abs(*time) > json::kMaxNanoseconds)
    return InputError(" is not a time, or is too large");
  times_.push_back(*time);
  return absl::OkStatus();
}

std::optional<int64_t> CpuProfile::first_timestamp() const {
  if (!absolute_times_ || times_.empty()) return std::nullopt;
  return times_.front();
}

int64_t CpuProfile::StandInForMissingNodes() {
  const LocationId not_shown = builder_.InternFrame({.name = kNotShown});
  int64_t added = nodes_.StandInForMissing(not_shown);
  for (const int64_t id : samples_) added += nodes_.Add(id, not_shown) ? 1 : 0;
  return added;
}

absl::Status CpuProfile::PutPiecesInOrder() {
  const auto earlier = [](const Piece& a, const Piece& b) { return a.written_at < b.written_at; };
  if (std::is_sorted(pieces_.begin(), pieces_.end(), earlier)) return absl::OkStatus();
  for (size_t i = 0; i < pieces_.size(); ++i)
    pieces_[i].end = i + 1 < pieces_.size() ? pieces_[i + 1].first : times_.size();
  std::stable_sort(pieces_.begin(), pieces_.end(), earlier);
  const std::vector<int64_t> in_file_order(times_.begin(), times_.end());
  __int128_t time = 0;
  for (const Piece& piece : pieces_) {
    for (size_t i = piece.first; i < piece.end; ++i) {
      time += in_file_order[i] - (i > 0 ? in_file_order[i - 1] : 0);
      if (time < -json::kMaxNanoseconds || time > json::kMaxNanoseconds)
        return InputError("the timeDeltas are too large");
      times_[i] = static_cast<int64_t>(time);
    }
  }
  return absl::OkStatus();
}

// V8 counts a node's ticks by line, but does not say which sample is on which. They are dealt out
// in turn.
StackId CpuProfile::OnNextLine(int64_t node, StackId stack) {
  const auto found = lines_.find(node);
  if (found == lines_.end() || stack == 0) return stack;
  auto& [ends, dealt] = found->second;
  const Profile& profile = builder_.profile();
  Location frame = profile.location(profile.leaf(stack));
  frame.line = absl::c_upper_bound(ends, std::pair(dealt++ % ends.back().first, INT64_MAX))->second;
  if (frame.line != builder_.profile().function(frame.function).start_line) frame.column = 0;
  return builder_.Push(profile.parent(stack), builder_.InternLocation(frame));
}

absl::StatusOr<std::vector<CpuProfile::Tick>> CpuProfile::Ticks() {
  if (!times_.empty() && times_.size() != samples_.size()) {
    return InputError(absl::StrCat("there are ", samples_.size(), " samples but ", times_.size(),
                                   absolute_times_ ? " timestamps" : " timeDeltas"));
  }
  std::vector<Tick> ticks(samples_.size());
  for (size_t i = 0; i < ticks.size(); ++i) {
    const std::optional<StackId> stack = nodes_.StackOf(samples_[i]);
    if (!stack.has_value()) {
      return InputError(
          absl::StrCat("samples[", i, "] names node ", samples_[i], ", which is missing"));
    }
    ticks[i].stack = OnNextLine(samples_[i], *stack);
    if (!times_.empty()) ticks[i].time = times_[i] + (absolute_times_ ? 0 : start_);
    if (std::abs(ticks[i].time) > json::kMaxNanoseconds)
      return InputError(absl::StrCat("the time of samples[", i, "] is too large"));
  }
  return ticks;
}

int CpuProfile::TypeNamed(absl::string_view name, absl::string_view unit) {
  const int known = builder_.profile().FindType(name);
  const int type = known >= 0 ? known : builder_.AddSampleType(name, unit);
  builder_.sample_type(type).set_measure(ir::SampleType::CPU_AND_IDLE_TIME);
  return type;
}

// A sample lasts until the next, and the last until the end of the profile.
void CpuProfile::AddTimedTicks(std::vector<Tick> ticks, LabelSetId labels) {
  // V8 takes samples from two queues, so a few are out of order.
  std::stable_sort(ticks.begin(), ticks.end(),
                   [](const Tick& a, const Tick& b) { return a.time < b.time; });
  const int64_t last = std::max(end_.value_or(INT64_MIN), ticks.back().time);
  const int64_t duration =
      absolute_times_ ? last - ticks.front().time : end_.value_or(last) - start_;
  builder_.metadata().set_duration_nanos(std::max(duration, builder_.metadata().duration_nanos()));
  const int samples = TypeNamed("samples", "count");
  // Without a span of time there would be nothing to see in the default type.
  const int time = last > ticks.front().time ? TypeNamed("time", "nanoseconds") : -1;
  for (size_t i = 0; i < ticks.size(); ++i) {
    ReleaseItemsBefore(ticks.data(), i);
    const SampleId sample = builder_.Event(ticks[i].stack, labels, ticks[i].time);
    builder_.Add(sample, samples, 1);
    const int64_t until = i + 1 < ticks.size() ? ticks[i + 1].time : last;
    if (time >= 0) builder_.Add(sample, time, until - ticks[i].time);
  }
}

absl::Status CpuProfile::Finish(LabelSetId labels) && {
  const int samples = TypeNamed("samples", "count");
  RETURN_IF_ERROR(nodes_.PushStacks(builder_));
  if (samples_.empty()) {
    for (const auto& [id, hits] : hits_)
      builder_.Add(builder_.Sample(nodes_.StackOf(id).value_or(0), labels), samples, hits);
    return builder_.status();
  }
  // Some older files have one more timestamp, at which the last sample ends.
  if (absolute_times_ && times_.size() == samples_.size() + 1) {
    end_ = times_.back();
    times_.pop_back();
  }
  RETURN_IF_ERROR(PutPiecesInOrder());
  ASSIGN_OR_RETURN(std::vector<Tick> ticks, Ticks());
  const bool has_times = !times_.empty();
  ReleasePages(samples_.data(), samples_.data() + samples_.size());
  ReleasePages(times_.data(), times_.data() + times_.size());
  if (!has_times) {
    for (const Tick& tick : ticks)
      builder_.Add(builder_.Event(tick.stack, labels, std::nullopt), samples, 1);
  } else {
    AddTimedTicks(std::move(ticks), labels);
  }
  return builder_.status();
}

}  // namespace profconv::v8
