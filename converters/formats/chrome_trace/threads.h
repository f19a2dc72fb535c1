// The threads of a trace, and what events of all kinds share.

#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "converters/common/json/document.h"
#include "converters/formats/chrome_trace/durations.h"

namespace profconv::chrome_trace {

std::optional<int64_t> ParseMicroseconds(absl::string_view text);

// In nanoseconds. Some producers put the number in quotes.
[[gnu::always_inline]] inline std::optional<int64_t> TimeOf(const json::Value& microseconds) {
  const std::optional<absl::string_view> text = microseconds.String();
  return text.has_value() ? ParseMicroseconds(*text) : microseconds.Nanoseconds(json::kMicrosecond);
}

// In profconv's own traces, metadata events of this name list the samples behind the slices. Their
// argument `rows` has three numbers for each: the nanoseconds since the sample before, how much
// later than that it is drawn, and its weight.
inline constexpr absl::string_view kOwnSamplesEvent = "profconv_samples";

struct OwnSample {
  int64_t time, drawn_at, weight;
};

struct Thread {
  std::pmr::string pid, tid;
  std::pmr::string name;
  Durations durations;
  std::pmr::vector<OwnSample> own_samples;
};

class Threads {
 public:
  explicit Threads(MemoryBudget& memory) : memory_(memory) {}

  // Adds the thread if it is new. Ids may be numbers or strings.
  Thread& Find(const json::Value& pid, const json::Value& tid) {
    // Events come in runs from one thread.
    const bool same = latest_ != nullptr && pid.Integer() == latest_ids_.first &&
                      tid.Integer() == latest_ids_.second;
    return same ? *latest_ : LookUp(pid, tid);
  }
  void NameThread(const json::Value& pid, const json::Value& tid, const std::string& name) {
    Find(pid, tid).name = name;
  }
  void NameProcess(const json::Value& pid, const std::string& name) {
    process_names_[std::pmr::string(pid.Text())] = name;
  }

  // In the order of their first events.
  std::pmr::deque<Thread>& all() { return threads_; }
  // A thread with no name has that of its process as its comm.
  LabelSetId LabelsOf(const Thread& thread, ProfileBuilder& builder) const;

 private:
  Thread& LookUp(const json::Value& pid, const json::Value& tid);

  MemoryBudget& memory_;
  std::pmr::deque<Thread> threads_{&memory_};
  Thread* latest_ = nullptr;  // Of the threads whose ids are numbers.
  std::pair<int64_t, int64_t> latest_ids_;
  ChargedMap<std::pair<int64_t, int64_t>, Thread*> by_numbers_{&memory_};
  ChargedMap<std::pair<absl::string_view, absl::string_view>, Thread*> by_text_{&memory_};
  std::pmr::map<std::pmr::string, std::pmr::string> process_names_{&memory_};
};

}  // namespace profconv::chrome_trace
