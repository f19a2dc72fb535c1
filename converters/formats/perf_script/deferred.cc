#include "converters/formats/perf_script/deferred.h"

#include <cstdint>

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
  const SharedStacks::Node stack =
      recording_.Push(0, absl::MakeSpan(frames).first(frames.size() - 1));
  recording_.Number(stack);  // So that it counts against the memory limit.
  waiting_[frames.back().address].push_back(
      {origin, record.head.time, record.head.period.value_or(1), stack});
  return true;
}

bool DeferredSamples::Release(uint64_t cookie, SharedStacks::Node user_stack) {
  const auto found = waiting_.extract(cookie);
  if (found.empty()) return true;

  for (const Sample& sample : found.mapped()) {
    const StackId stack = recording_.Number(recording_.Graft(user_stack, sample.kernel_frames));
    if (!recording_.Add(sample.origin, stack, sample.time, sample.period)) return false;
  }
  return true;
}

int64_t DeferredSamples::ReleaseRest() {
  int64_t count = 0;
  while (!waiting_.empty()) {
    count += std::ssize(waiting_.begin()->second);
    Release(waiting_.begin()->first, recording_.NotShown());
  }
  return count;
}

}  // namespace profconv::perf_script
