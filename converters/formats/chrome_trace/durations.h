// The duration events of one thread, nested into stacks.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "converters/base/diagnostics.h"
#include "converters/model/builder.h"

namespace profconv::chrome_trace {

// Events may be added in any order. Times are in nanoseconds.
class Durations {
 public:
  explicit Durations(MemoryBudget& memory) : events_(&memory) {}

  void AddComplete(LocationId frame, int64_t start, int64_t end) { Add(frame, start, end); }
  // An X event with no duration: it was still running when the trace was written.
  void AddUnfinished(LocationId frame, int64_t start) { Add(frame, start, kUnfinished); }
  void AddBegin(LocationId frame, int64_t time) { Add(frame, time, kBegin); }
  // `frame` is 0 for an end that has no name.
  void AddEnd(LocationId frame, int64_t time) { Add(frame, time, kEnd); }

  // These three are called in their order, after the last event. The second may run on any thread.
  // Events that never end are taken to last until `trace_end`.
  void FindEnds(int64_t trace_end, const Profile& profile, Diagnostics& diagnostics);
  void SortCallersFirst();
  // Visits each stretch of time in which some event was open, in order, with the stack of the open
  // events.
  void Nest(ProfileBuilder& builder, Diagnostics& diagnostics,
            absl::FunctionRef<void(StackId stack, int64_t start, int64_t length)> visit) &&;

 private:
  // What stands in an event's `end` until that is known.
  static constexpr int64_t kUnfinished = INT64_MAX;
  static constexpr int64_t kBegin = INT64_MAX - 1;
  static constexpr int64_t kEnd = INT64_MAX - 2;

  struct Event {
    int64_t start;
    int64_t end;
    LocationId frame;
    uint32_t place;  // In the file.
  };

  class Pairing;

  void Add(LocationId frame, int64_t start, int64_t end) {
    events_.push_back({start, end, frame, static_cast<uint32_t>(events_.size())});
  }
  void PairBeginsAndEnds(const Profile& profile, Diagnostics& diagnostics);

  std::pmr::vector<Event> events_;
};

}  // namespace profconv::chrome_trace
