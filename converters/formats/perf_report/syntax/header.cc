#include "converters/formats/perf_report/syntax/header.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/base/limits.h"
#include "converters/formats/perf_report/syntax/row.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::perf_report {
namespace {

// "cycles", "anon group { a, b }" or "a, b". A comma with no blank is inside "cpu/a=1,b=2/".
void ParseEvents(absl::string_view names, Header& header) {
  if (const size_t open = names.find("{ "); open != names.npos)
    names = absl::StripSuffix(names.substr(open + 2), " }");
  header.events = absl::StrSplit(names, absl::MaxSplits(", ", kMaxEvents - 1), absl::SkipEmpty());
}

// "48K of event 'cycles', 4000 Hz, Event count (approx.): 5", or "4K cycles".
void ParseOpening(absl::string_view text, Header& header) {
  header.live = absl::StrContains(text, " lost: ");
  absl::string_view count = TakeWord(text);
  header.samples_unit = absl::ConsumeSuffix(&count, "K")   ? 1000
                        : absl::ConsumeSuffix(&count, "M") ? 1'000'000
                                                           : 1;
  header.samples = ParseCount(count);
  if (header.samples > kBillion) header.samples.reset();
  if (header.samples.has_value()) *header.samples *= header.samples_unit;
  const size_t open = text.find('\'');
  if (open != text.npos) {
    ParseEvents(text.substr(open + 1, text.rfind('\'') - open - 1), header);
  } else if (!text.empty()) {
    ParseEvents(Trim(text), header);
  } else {
    header.samples.reset();  // In 2009, this was a sum of periods.
  }
}

// "PerfTop: 8000 irqs/sec kernel:20.0% [4000Hz cycles], (all, 2 CPUs)"
void ParseTopLine(absl::string_view text, Header& header) {
  header.refresh = header.live = true;
  const size_t open = text.find('[');
  if (open != text.npos)
    header.events = {std::string(LastWord(text.substr(open + 1, text.find(']', open) - open - 1)))};
}

bool ParseSetting(absl::string_view text, Header& header) {
  const auto take = [&](absl::string_view key, std::string& field) {
    if (!absl::ConsumePrefix(&text, key)) return false;
    field = std::string(TrimLeft(text));
    return true;
  };
  std::string value;
  if (take("Total Lost Samples:", value)) {
    header.lost = ParseCount(value).value_or(0);
  } else if (take("Event decimals:", value)) {
    header.decimals = static_cast<int>(std::min<int64_t>(ParseCount(value).value_or(0), 18));
  } else if (take("Call graph: graph,", value)) {
    header.written_by_profconv = absl::EndsWith(value, ",callee,period");
    header.unpruned = absl::StartsWith(value, "0,");
  } else {
    return take("comm:", header.comm) || take("dso:", header.binary) ||
           take("symbol:", header.symbol) || take("Event unit:", header.unit);
  }
  return true;
}

bool IsRule(absl::string_view text) {
  return text.size() >= 4 && text.find_first_not_of("._- ") == text.npos && text != "....";
}

}  // namespace

absl::string_view WithoutHash(absl::string_view line) {
  line = TrimLeft(line);
  absl::ConsumePrefix(&line, "#");
  return TrimLeft(line);
}

bool IsOpening(absl::string_view line) {
  line = WithoutHash(line);
  const absl::string_view word = TakeWord(line);
  if (word != "Samples:" && word != "Events:" && word != "PerfTop:") return false;
  return !line.empty() && IsDigit(TrimLeft(line)[0]);
}

bool ParseHeaderLine(absl::string_view line, Header& header) {
  absl::string_view text = WithoutHash(line);
  const bool is_comment = absl::StartsWith(TrimLeft(line), "#");
  if (is_comment && ParseSetting(text, header)) return true;
  // Mail may have wrapped the event count to a line of its own. In a row, these words are a name.
  const size_t count =
      !IsOpening(line) && FindLevel(text) != text.npos ? text.npos : text.rfind(kEventCount);
  if (count != text.npos)
    header.event_count =
        ParseCount(absl::StripSuffix(FirstWord(text.substr(count + kEventCount.size())), ","));
  if (IsOpening(line)) {
    const bool is_top = TakeWord(text) == "PerfTop:";
    (is_top ? ParseTopLine : ParseOpening)(text, header);
  } else if (IsTitles(line)) {
    ParseTitles(text, header);
  } else {
    return count != text.npos || is_comment || IsRule(text);
  }
  return true;
}

}  // namespace profconv::perf_report
