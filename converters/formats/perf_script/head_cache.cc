#include "converters/formats/perf_script/head_cache.h"

#include "absl/hash/hash.h"
#include "absl/strings/match.h"
#include "converters/formats/perf_script/grammar.h"
#include "converters/text/gap.h"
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
  // Not to the digit, which would cost more than the patterns that it saves.
  return colon == line.npos ? line : line.substr(0, colon < 10 ? 0 : colon - 10);
}

// Reads the digits of a field, if it has them where `model` has, and else is the same.
bool ReadDigits(const char* model, const char* text, size_t size, int64_t& number) {
  number = 0;
  for (size_t i = 0; i < size; ++i) {
    if (IsDigit(model[i]) ? !IsDigit(text[i]) : text[i] != model[i]) return false;
    if (IsDigit(text[i])) number = number * 10 + (text[i] - '0');
  }
  return true;
}

}  // namespace

bool HeadCache::Find(absl::string_view line, Match& match) {
  auto& recent = recent_[absl::Hash<absl::string_view>()(BeforeTime(line)) % recent_.size()];
  for (const uint32_t index : recent) {
    if (index == 0 || !Fits(patterns_[index - 1], line, match)) continue;
    match.pattern = index - 1;
    return true;
  }
  if (!Learn(line, match)) return false;
  recent = {match.pattern + 1, recent[0]};
  return true;
}

bool HeadCache::IsHead(absl::string_view line) {
  Match unused;
  return Find(TrimRight(line), unused);
}

bool HeadCache::Fits(const Pattern& pattern, absl::string_view line, Match& match) {
  const absl::string_view text = pattern.text;
  if (line.size() < text.size()) return false;
  const auto same = [&](size_t start, size_t end) {
    return line.substr(start, end - start) == text.substr(start, end - start);
  };
  const auto digits = [&](Field field, int64_t& number) {
    return ReadDigits(&text[field.start], &line[field.start], field.end - field.start, number);
  };
  if (!same(0, pattern.time.start) || !same(pattern.time.end, pattern.period.start) ||
      !same(pattern.period.end, text.size())) {
    return false;
  }
  match.tail = line.substr(text.size());
  if (!match.tail.empty() && (!pattern.open_tail || !IsBlank(match.tail[0]) || NeedsRepair(line)))
    return false;
  match.thread = pattern.thread;
  match.period = pattern.fixed_period;
  if (pattern.period.end > pattern.period.start && !digits(pattern.period, match.period))
    return false;
  if (pattern.time.end == pattern.time.start) {
    match.time = pattern.fixed_time;
    return true;
  }
  return digits(pattern.time, match.time) &&
         !__builtin_mul_overflow(match.time, pattern.time_unit, &match.time);
}

bool HeadCache::Learn(absl::string_view line, Match& match) {
  const Head head = ParseHead(line);
  if (!head.distinct() || head.guessed || (!has_time_ && !head.tail.empty()) ||
      head.time.has_value() != has_time_ || head.event.empty() == has_event_ || line[0] == '\t' ||
      TrimLeft(line)[0] == '#' || absl::StrContains(line, "PERF_RECORD_") || IsBoundary(line) ||
      NeedsRepair(line)) {
    return false;
  }
  Pattern pattern{.text = std::string(line.substr(0, line.size() - head.tail.size())),
                  .fixed_time = head.time.value_or(0),
                  .fixed_period = head.period.value_or(1),
                  .thread = static_cast<uint32_t>(ParseCount(head.tid).value_or(0)),
                  .open_tail = has_time_ && has_event_};
  const size_t decimals = head.stamp.size() - head.stamp.find('.') - 1;
  if (has_time_ && head.stamp.size() <= kMaxDigits && decimals <= 9) {
    const auto start = static_cast<uint32_t>(head.stamp.data() - line.data());
    pattern.time = {start, static_cast<uint32_t>(start + head.stamp.size())};
    for (size_t i = decimals; i < 9; ++i) pattern.time_unit *= 10;
  }
  pattern.period = {pattern.time.end, pattern.time.end};
  if (head.period.has_value() && pattern.time.end > 0) {
    const absl::string_view word = FirstWord(line.substr(pattern.time.end + 1));
    const auto start = static_cast<uint32_t>(word.data() - line.data());
    if (word.size() <= kMaxDigits)
      pattern.period = {start, static_cast<uint32_t>(start + word.size())};
  }
  match = {static_cast<uint32_t>(patterns_.size()), pattern.thread, pattern.fixed_time,
           pattern.fixed_period, head.tail};
  pattern.example = std::string(line);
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
