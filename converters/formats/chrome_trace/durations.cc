#include "converters/formats/chrome_trace/durations.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "converters/common/stacks/open_close.h"

namespace profconv::chrome_trace {
namespace {

// Producers round starts and durations apart, to whole microseconds at worst. An overlap of up to
// this many nanoseconds is that rounding.
constexpr int64_t kRounding = 1000;

}  // namespace

// Gives each B event the time of its E event. An E with a name ends the latest open B of that name,
// and one with no name ends the latest open B.
class Durations::Pairing {
 public:
  void Begin(Event& event) {
    open_.push_back(&event);
    open_by_frame_[event.frame].push_back(&event);
  }

  // False if there is nothing to end.
  bool End(const Event& end) {
    std::vector<Event*>& open = end.frame != 0 ? open_by_frame_[end.frame] : open_;
    // An event that was ended through one of the two lists is still in the other.
    while (!open.empty() && open.back()->end != kBegin) open.pop_back();
    if (open.empty()) return false;
    open.back()->end = end.start;
    return true;
  }

 private:
  std::vector<Event*> open_;
  absl::flat_hash_map<LocationId, std::vector<Event*>> open_by_frame_;
};

void Durations::PairBeginsAndEnds(const Profile& profile, Diagnostics& diagnostics) {
  const auto is_end = [](const Event& event) { return event.end == kEnd; };
  if (std::none_of(events_.begin(), events_.end(), is_end)) return;
  const auto earlier = [](const Event& a, const Event& b) {
    return std::tie(a.start, a.place) < std::tie(b.start, b.place);
  };
  if (!std::is_sorted(events_.begin(), events_.end(), earlier))
    std::sort(events_.begin(), events_.end(), earlier);

  Pairing pairing;
  std::vector<const Event*> early_ends;  // Their B events may yet follow, at the same time.
  for (size_t i = 0; i < events_.size(); ++i) {
    Event& event = events_[i];
    if (event.end == kBegin) pairing.Begin(event);
    if (is_end(event) && !pairing.End(event)) early_ends.push_back(&event);
    if (i + 1 < events_.size() && events_[i + 1].start == event.start) continue;
    for (const Event* end : early_ends) {
      if (end->frame != 0 && pairing.End(*end)) continue;
      diagnostics.Report(Code::kDamagedRecord, "left out an E event that ends no B event", 0,
                         end->frame != 0 ? profile.FrameName(end->frame) : "");
    }
    early_ends.clear();
  }
  std::erase_if(events_, is_end);
}

// Of two events with the same start and end, the caller is the first in the file, unless the
// producer writes each event when it ends, as clang does.
void Durations::SortCallersFirst() {
  const auto by_start = [](const Event& a, const Event& b) { return a.start < b.start; };
  const auto ends_earlier = [](const Event& a, const Event& b) {
    return a.end + kRounding < b.end;
  };
  const bool callees_come_first =
      !std::is_sorted(events_.begin(), events_.end(), by_start) &&
      std::adjacent_find(events_.rbegin(), events_.rend(), ends_earlier) == events_.rend();
  const auto comes_first = [=](const Event& a, const Event& b) {
    if (a.start != b.start) return a.start < b.start;
    if (a.end != b.end) return a.end > b.end;
    return callees_come_first ? a.place > b.place : a.place < b.place;
  };
  if (!std::is_sorted(events_.begin(), events_.end(), comes_first))
    std::sort(events_.begin(), events_.end(), comes_first);
}

void Durations::FindEnds(int64_t trace_end, const Profile& profile, Diagnostics& diagnostics) {
  PairBeginsAndEnds(profile, diagnostics);
  for (Event& event : events_) {
    if (event.end != kBegin && event.end != kUnfinished) continue;
    event.end = trace_end;
    if (event.end - event.start <= kRounding) continue;
    diagnostics.Report(Code::kGuessedStructure,
                       "an event never ends, and is taken to last until the end of the trace", 0,
                       profile.FrameName(event.frame));
  }
}

void Durations::Nest(ProfileBuilder& builder, Diagnostics& diagnostics,
                     absl::FunctionRef<void(StackId, int64_t, int64_t)> visit) && {
  OpenFrames<int64_t, int64_t> open(builder);  // Each with its end.
  int64_t now = INT64_MIN;
  const auto advance_to = [&](int64_t time) {
    now = std::max(now, time);
    const auto stretch = open.AdvanceTo(now);
    if (stretch.stack != 0 && stretch.length > 0)
      visit(stretch.stack, stretch.start, stretch.length);
  };
  for (const Event& event : events_) {
    if (event.end == event.start) continue;
    // An open event that all but ends before this one starts, and does not hold it, is no caller.
    while (!open.empty() && open.innermost() < event.end &&
           open.innermost() - event.start <= kRounding &&
           open.innermost() - event.start <= event.end - open.innermost()) {
      advance_to(std::min(open.innermost(), event.start));
      open.CloseInnermost();
    }
    // A caller that ends before its callee stays open as long as the callee.
    if (!open.empty() && event.end - open.innermost() > kRounding) {
      diagnostics.Report(
          Code::kGuessedStructure,
          "an event outlasts the event that it starts in, and is taken for its callee", 0,
          builder.profile().FrameName(event.frame));
    }
    advance_to(event.start);
    open.Open(event.frame, event.end);
  }
  for (; !open.empty(); open.CloseInnermost()) advance_to(open.innermost());
  events_.clear();
  events_.shrink_to_fit();
}

}  // namespace profconv::chrome_trace
