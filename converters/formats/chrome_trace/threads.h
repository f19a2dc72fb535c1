// The threads of a trace, and what events of all kinds share.

#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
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
  std::string pid, tid;
  std::string name;
  Durations durations;
  std::vector<OwnSample> own_samples;
};

class Threads {
 public:
  // Adds the thread if it is new. Ids may be numbers or strings.
  Thread& Find(const json::Value& pid, const json::Value& tid) {
    // Events come in runs from one thread.
    const bool same = latest_ != nullptr && pid.Integer() == latest_ids_.first &&
                      tid.Integer() == latest_ids_.second;
    return same ? *latest_ : LookUp(pid, tid);
  }
  void NameThread(const json::Value& pid, const json::Value& tid, std::string name) {
    text_bytes_ += name.size();
    Find(pid, tid).name = std::move(name);
  }
  void NameProcess(const json::Value& pid, std::string name) {
    text_bytes_ += name.size() + pid.Text().size();
    process_names_[pid.Text()] = std::move(name);
  }

  // An estimate of the memory that is held, without the threads' events.
  size_t Bytes() const {
    constexpr size_t kBytesPerEntry = 512;
    return (threads_.size() + process_names_.size()) * kBytesPerEntry + text_bytes_;
  }

  // In the order of their first events.
  std::deque<Thread>& all() { return threads_; }
  // A thread with no name has that of its process as its comm.
  LabelSetId LabelsOf(const Thread& thread, ProfileBuilder& builder) const;

 private:
  Thread& LookUp(const json::Value& pid, const json::Value& tid);

  std::deque<Thread> threads_;
  Thread* latest_ = nullptr;  // Of the threads whose ids are numbers.
  std::pair<int64_t, int64_t> latest_ids_;
  absl::flat_hash_map<std::pair<int64_t, int64_t>, Thread*> by_numbers_;
  absl::flat_hash_map<std::pair<std::string, std::string>, Thread*> by_text_;
  absl::flat_hash_map<std::string, std::string> process_names_;
  size_t text_bytes_ = 0;  // Of ids and names.
};

}  // namespace profconv::chrome_trace
