#include "converters/formats/perf_script/deferred.h"

#include "absl/strings/strip.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::perf_script {

std::optional<uint64_t> DeferredCookieOf(const Head& head) {
  absl::string_view text = Trim(head.tail);
  if (!absl::ConsumePrefix(&text, "DEFERRED CALLCHAIN [cookie: ") ||
      !absl::ConsumeSuffix(&text, "]"))
    return std::nullopt;
  return ParseAddress(text);
}

bool DeferredSamples::Hold(const Record& record) {
  const std::vector<FrameLine>& frames = record.frames;
  if (frames.empty() || frames.back().symbol != kCookie) return false;
  const Recording::Origin origin = recording_.InternOrigin(record.head);
  StackId stack = 0;
  for (auto frame = frames.rbegin() + 1; frame != frames.rend(); ++frame)
    stack = recording_.Push(stack, *frame);
  waiting_[frames.back().address].push_back(
      {origin, record.head.time, record.head.period.value_or(1), stack});
  return true;
}

bool DeferredSamples::Release(uint64_t cookie, StackId user_stack) {
  const auto found = waiting_.extract(cookie);
  if (found.empty()) return true;
  ProfileBuilder& builder = recording_.builder();
  std::vector<LocationId> frames;
  for (const Sample& sample : found.mapped()) {
    builder.profile().Unwind(sample.kernel_frames, frames);
    StackId stack = user_stack;
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
      stack = builder.Push(stack, *frame);
    if (!recording_.Add(sample.origin, stack, sample.time, sample.period)) return false;
  }
  return true;
}

int64_t DeferredSamples::ReleaseRest() {
  ProfileBuilder& builder = recording_.builder();
  int64_t count = 0;
  while (!waiting_.empty()) {
    count += std::ssize(waiting_.begin()->second);
    Release(waiting_.begin()->first, builder.Push(0, builder.InternFrame({.name = kNotShown})));
  }
  return count;
}

}  // namespace profconv::perf_script
