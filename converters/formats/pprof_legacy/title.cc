#include "converters/formats/pprof_legacy/title.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/common/values/heap_values.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::pprof_legacy {
namespace {

constexpr int64_t kJavaHeapInterval = 512 << 10;  // The text does not state it.
constexpr int64_t kMicrosecondsPerSecond = 1'000'000;

// "12: 4800 [30: 12000] @ heap_v2/524288"
std::optional<Title> ParseHeapTitle(absl::string_view text) {
  const size_t at = text.find('@');
  const auto totals = ParseHeapNumbers(text.substr(0, at));
  if (at == text.npos || !totals.has_value() || totals->size() != 4) return std::nullopt;
  Title title{.kind = Kind::kHeap, .totals = *totals};
  const absl::string_view word = Trim(text.substr(at + 1));
  const absl::string_view name = word.substr(0, word.find('/'));
  const int64_t rate = name == word ? 1 : ParseCount(word.substr(name.size() + 1)).value_or(-1);
  if (rate < 0) return std::nullopt;
  if (name == "heap_v2" || name == "heapz_v2") {
    title.period = rate;
  } else if (name == "heap") {
    title.period = rate / 2;  // Go prints twice its rate.
  } else if (name != "heapprofile" && !absl::StartsWith(name, "growth") &&
             !absl::StartsWith(name, "fragmentation")) {
    return std::nullopt;
  }
  return title;
}

}  // namespace

std::optional<Title> ParseTitle(absl::string_view line) {
  line = TrimLeft(line);
  if (line == "--- mutex:") return Title{.kind = Kind::kContention, .is_go_mutex = true};
  if (line == "--- contention:" || line == "--- contentionz 1 ---")
    return Title{.kind = Kind::kContention};
  if (line == "--- heapz 1 ---") return Title{.kind = Kind::kJavaHeap, .period = kJavaHeapInterval};
  if (line == "--- threadz 1 ---") return Title{.kind = Kind::kThreads, .counted = "thread"};
  const absl::string_view name = TakeWord(line);
  if (TakeWord(line) != "profile:") return std::nullopt;
  if (FirstWord(line) != "total") return name == "heap" ? ParseHeapTitle(line) : std::nullopt;
  TakeWord(line);
  const std::optional<int64_t> total = ParseCount(TrimLeft(line));
  if (!total.has_value()) return std::nullopt;
  return Title{.counted = std::string(name), .totals = {*total}};
}

bool Title::ReadAttribute(absl::string_view line) {
  const size_t equals = line.find('=');
  if (equals == line.npos) return false;
  const absl::string_view key = Trim(line.substr(0, equals));
  const absl::string_view value = Trim(line.substr(equals + 1));
  if (key == "format" && value == "java") return is_java = true;
  if (key == "resolution") {
    if (value == "microseconds") cycles_per_second = kMicrosecondsPerSecond;
    return value == "microseconds" || value == "bytes";
  }
  int64_t* field = key == "cycles/second"       ? &cycles_per_second
                   : key == "sampling period"   ? &period
                   : key == "ms since reset"    ? &duration_ms
                   : key == "discarded samples" ? &discarded
                                                : nullptr;
  const std::optional<int64_t> number = ParseCount(value);
  if (field == nullptr || !number.has_value()) return false;
  *field = *number;
  return true;
}

size_t Title::NumbersInRow() const {
  return kind == Kind::kHeap ? 4 : kind == Kind::kCount ? 1 : 2;
}

void Title::AddSampleTypes(ProfileBuilder& builder) const {
  if (kind == Kind::kHeap || kind == Kind::kJavaHeap) {
    AddHeapTypes(builder, HasAllocated());
    SetHeapInterval(builder, period);
  } else if (kind == Kind::kContention) {
    builder.AddSampleType("contentions", "count");
    builder.AddSampleType("delay", cycles_per_second > 0 ? "nanoseconds" : "cycles");
  } else {
    builder.AddSampleType(counted, "count");
  }
}

std::optional<std::vector<int64_t>> Title::ValuesOf(const std::vector<int64_t>& numbers) const {
  std::vector<int64_t> values;
  bool fits = true;
  const auto add = [&](int64_t number, double scale) {
    const std::optional<int64_t> value =
        scale == 1 ? number : ScaledValue(static_cast<double>(number) * scale);
    fits &= value.has_value();
    values.push_back(value.value_or(0));
  };
  const auto add_pair = [&](int64_t objects, int64_t bytes) {
    for (const int64_t number : {objects, bytes}) add(number, HeapScale(objects, bytes, period));
  };
  if (kind == Kind::kHeap) {
    if (HasAllocated()) add_pair(numbers[2], numbers[3]);
    add_pair(numbers[0], numbers[1]);
  } else if (kind == Kind::kJavaHeap) {
    add_pair(numbers[1], numbers[0]);
  } else if (kind == Kind::kContention) {
    const auto scale = static_cast<double>(std::max<int64_t>(period, 1));
    add(numbers[1], scale);
    add(numbers[0],
        cycles_per_second > 0 ? scale * kBillion / static_cast<double>(cycles_per_second) : scale);
  } else {
    add(numbers[0], 1);
  }
  return fits ? std::optional(values) : std::nullopt;
}

}  // namespace profconv::pprof_legacy
