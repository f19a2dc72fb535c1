#include "converters/formats/chrome_trace/threads.h"

namespace profconv::chrome_trace {

std::optional<int64_t> ParseMicroseconds(absl::string_view text) {
  const std::optional<Decimal> number = ParseDecimal(text);
  if (!number.has_value()) return std::nullopt;
  const __int128_t time = json::Billionths(*number) / (kBillion / json::kMicrosecond);
  if (time < -json::kMaxNanoseconds || time > json::kMaxNanoseconds) return std::nullopt;
  return static_cast<int64_t>(time);
}

Thread& Threads::LookUp(const json::Value& pid, const json::Value& tid) {
  const auto by_text = [&] {
    const std::string pid_text = pid.Text();
    const std::string tid_text = tid.Text();
    const auto known = by_text_.find({pid_text, tid_text});
    if (known != by_text_.end()) return known->second;
    const auto charged = [&](const std::string& text) { return std::pmr::string(text, &memory_); };
    Thread& thread =
        threads_.emplace_back(Thread{charged(pid_text), charged(tid_text), charged(""),
                                     Durations(memory_), std::pmr::vector<OwnSample>(&memory_)});
    return by_text_[{thread.pid, thread.tid}] = &thread;
  };
  const std::optional<int64_t> pid_number = pid.Integer();
  const std::optional<int64_t> tid_number = tid.Integer();
  if (!pid_number.has_value() || !tid_number.has_value()) return *by_text();
  latest_ids_ = {*pid_number, *tid_number};
  Thread*& thread = by_numbers_[latest_ids_];
  if (thread == nullptr) thread = by_text();
  latest_ = thread;
  return *thread;
}

LabelSetId Threads::LabelsOf(const Thread& thread, ProfileBuilder& builder) const {
  const auto process = process_names_.find(thread.pid);
  const bool named_by_process = thread.name.empty() && process != process_names_.end();
  return builder.InternTextLabels({{kCommLabel, named_by_process ? process->second : thread.name},
                                   {kPidLabel, thread.pid},
                                   {kTidLabel, thread.tid}});
}

}  // namespace profconv::chrome_trace
