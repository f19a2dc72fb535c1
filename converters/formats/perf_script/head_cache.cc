#include "converters/formats/perf_script/head_cache.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "converters/formats/perf_script/grammar.h"
#include "converters/model/intern/text_cache.h"
#include "converters/text/gap.h"
#include "converters/text/lanes.h"
#include "converters/text/numbers.h"
#include "converters/text/repair/paste_repair.h"
#include "converters/text/words.h"

namespace profconv::perf_script {
namespace {

constexpr size_t kMaxPatterns = 8192;
constexpr size_t kMaxDigits = 18;

// What stands before the first number that ends in a colon: the thread, if the head has a time.
absl::string_view BeforeTime(absl::string_view line) {
  size_t colon = line.find(':');
  while (colon != line.npos &&
         (colon < 6 || !IsDigit(line[colon - 1]) || !IsDigit(line[colon - 3]))) {
    colon = line.find(':', colon + 1);
  }
  // Ten bytes is about the width of the time. Finding its exact start would cost more than it
  // saves.
  return colon == line.npos ? line : line.substr(0, colon < 10 ? 0 : colon - 10);
}

// Whether `text` is `model`, but for other digits where `open` allows them.
bool IsAlike(const char* text, const char* model, const char* open, size_t size) {
  if (size < kLanes) return std::equal(text, text + size, model);
  Lanes wrong{};
  for (size_t step = 0; step < size; step += kLanes) {
    const size_t at = std::min(step, size - kLanes);
    const Lanes bytes = LoadLanes(text + at);
    wrong |= (bytes != LoadLanes(model + at)) &
             ~(LoadLanes(open + at) & (bytes >= '0') & (bytes <= '9'));
  }
  return BitsOf(wrong) == 0;
}

}  // namespace

bool HeadCache::Find(absl::string_view line, Match& match) {
  if (latest_ < patterns_.size() && Fits(patterns_[latest_], line, match)) return true;
  auto& recent = recent_[TextCache::Hash(BeforeTime(line)) % recent_.size()];
  const auto fits = [&](uint32_t index) {
    return index != 0 && Fits(patterns_[index - 1], line, match);
  };
  if (!std::any_of(recent.begin(), recent.end(), fits)) {
    if (!Learn(line, match)) return false;
    std::shift_right(recent.begin(), recent.end(), 1);
    recent[0] = match.pattern + 1;
  }
  latest_ = match.pattern;
  return true;
}

bool HeadCache::IsHead(absl::string_view line) {
  Match unused;
  return Find(TrimRight(line), unused);
}

bool HeadCache::Fits(const Pattern& pattern, absl::string_view line, Match& match) {
  if (line.size() < pattern.size ||
      !IsAlike(line.data(), pattern.example.data(), pattern.open.data(), pattern.size))
    return false;
  const absl::string_view tail = line.substr(pattern.size);
  if (!tail.empty() && (!pattern.open_tail || !IsBlank(tail[0]) || NeedsRepair(line))) return false;
  const auto number = [&](Field field) {
    int64_t value = 0;
    for (uint32_t at = field.start; at < field.end; ++at) value = value * 10 + (line[at] - '0');
    return value;
  };
  match = pattern.match;
  match.tail = tail;
  if (pattern.seconds.end > 0)
    match.time =
        number(pattern.seconds) * kBillion + number(pattern.fraction) * pattern.fraction_unit;
  if (pattern.period.end > 0) match.period = number(pattern.period);
  return true;
}

bool HeadCache::Learn(absl::string_view line, Match& match) {
  const Head head = ParseHead(line);
  if (!head.distinct() || head.guessed || (!has_time_ && !head.tail.empty()) ||
      head.time.has_value() != has_time_ || head.event.empty() == has_event_ || line[0] == '\t' ||
      IsCommentOrBoundary(line) || absl::StrContains(line, "PERF_RECORD_") || NeedsRepair(line)) {
    return false;
  }
  match = {static_cast<uint32_t>(patterns_.size()),
           static_cast<uint32_t>(ParseCount(head.tid).value_or(0)), head.time.value_or(0),
           head.period.value_or(1), head.tail};
  Pattern pattern{.example = std::string(line),
                  .size = line.size() - head.tail.size(),
                  .match = match,
                  .open_tail = has_time_ && has_event_};
  pattern.open.resize(pattern.size);
  const auto leave_open = [&](absl::string_view digits) {
    const auto start = static_cast<uint32_t>(digits.data() - line.data());
    pattern.open.replace(start, digits.size(), digits.size(), '\xff');
    return Field{start, static_cast<uint32_t>(start + digits.size())};
  };
  // Only numbers that cannot overflow, whatever their digits.
  const size_t point = head.stamp.find('.');
  if (has_time_ && point <= 9 && head.stamp.size() - point - 1 <= 9) {
    pattern.seconds = leave_open(head.stamp.substr(0, point));
    pattern.fraction = leave_open(head.stamp.substr(point + 1));
    for (size_t digits = head.stamp.size() - point - 1; digits < 9; ++digits)
      pattern.fraction_unit *= 10;
    const absl::string_view period = FirstWord(line.substr(pattern.fraction.end + 1));
    if (head.period.has_value() && period.size() <= kMaxDigits) pattern.period = leave_open(period);
  }
  patterns_.push_back(std::move(pattern));
  return true;
}

Recording::Origin HeadCache::Intern(const Match& match, Recording& recording) {
  Pattern& pattern = patterns_[match.pattern];
  if (!pattern.origin.has_value())
    pattern.origin = recording.InternOrigin(ParseHead(pattern.example));
  return *pattern.origin;
}

void HeadCache::Trim() {
  if (patterns_.size() < kMaxPatterns) return;
  patterns_.clear();
  recent_ = {};
}

}  // namespace profconv::perf_script
