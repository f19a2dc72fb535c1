#include "converters/formats/perf_data/timeline.h"

#include <algorithm>
#include <ctime>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "converters/io/system.h"
#include "converters/symbols/kallsyms.h"

namespace profconv::perf_data {
namespace {

constexpr int64_t kMillisecond = 1'000'000;

// How far an estimate of this moment may be off. NTP changes the wall clock's speed by up to 0.05%.
int64_t SlackAt(int64_t moment) {
  return 20 * kMillisecond + std::max<int64_t>(WallClock() - moment, 0) / 2000;
}

}  // namespace

Timeline::Timeline(const Header& header, const ReadContext& context) : host_(context.host) {
  if (!header.events.empty()) clock_id_ = header.events[0].clock_id;
  if (const FileFacts file = host_.FactsOf(context.path); file.is_regular)
    written_at_ = file.modified;
}

std::optional<int64_t> Timeline::Origin() const {
  std::call_once(read_origin_, [&] { origin_ = host_.PerfClockOrigin(clock_id_); });
  return origin_;
}

bool Timeline::IsAfter(int64_t file_time, uint64_t sample_time) const {
  if (file_time > written_at_) return true;
  // Most files are older than the boot, and reading the clock takes some milliseconds.
  const std::optional<int64_t> boot = host_.PerfClockOrigin(CLOCK_BOOTTIME);
  if (sample_time == 0 || !boot.has_value() || file_time < *boot) return false;
  // Without the right to use perf, CLOCK_MONOTONIC stands in. It drifts from the boot on.
  const std::optional<int64_t> exact = Origin();
  const int64_t origin = exact ? *exact : host_.PerfClockOrigin(CLOCK_MONOTONIC).value_or(*boot);
  const int64_t slack = exact ? 0 : SlackAt(origin);
  // A time that this boot has not reached is of an earlier boot.
  const bool reached = sample_time <= static_cast<uint64_t>(WallClock() - origin + slack);
  const int64_t moment = origin + (reached ? static_cast<int64_t>(sample_time) : 0);
  return file_time > moment + slack + SlackAt(moment);
}

bool Timeline::IsBeforeProcess(int64_t file_time, int32_t pid, uint64_t mapped_at) const {
  // A runtime writes the names of its code, and perf its last samples, a little late.
  constexpr int64_t kDelay = 2000 * kMillisecond;
  const int64_t origin = std::min(written_at_ - last_sample_, Origin().value_or(INT64_MAX));
  if (last_sample_ == 0 || origin > WallClock() || origin < 0) return false;
  int64_t start = origin + static_cast<int64_t>(std::min<uint64_t>(mapped_at, last_sample_));
  if (const std::optional<int64_t> running = StartOfRunningProcess(pid);
      mapped_at == 0 && running.has_value() && *running - origin < last_sample_)
    start = *running;
  return file_time < start - kDelay - SlackAt(start);
}

bool Timeline::IsRunning(int32_t pid, uint64_t sample_time) const {
  const std::optional<int64_t> start = StartOfRunningProcess(pid);
  return start.has_value() && !IsAfter(*start, sample_time);
}

std::optional<int64_t> Timeline::StartOfRunningProcess(int32_t pid) const {
  constexpr size_t kStartAfterName = 19;  // Among the fields of /proc/PID/stat.
  constexpr int64_t kTick = 10 * kMillisecond;
  const std::string stat = host_.ReadWhole(absl::StrCat("/proc/", pid, "/stat"));
  const std::vector<absl::string_view> fields =
      absl::StrSplit(absl::string_view(stat).substr(stat.rfind(')') + 1), ' ', absl::SkipEmpty());
  const std::optional<int64_t> boot = host_.PerfClockOrigin(CLOCK_BOOTTIME);
  int64_t ticks = 0;
  if (!boot.has_value() || fields.size() <= kStartAfterName ||
      !absl::SimpleAtoi(fields[kStartAfterName], &ticks))
    return std::nullopt;
  return *boot + ticks * kTick;
}

}  // namespace profconv::perf_data
