#include "converters/formats/perf_stat/framing.h"

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/text/words.h"

namespace profconv::perf_stat {

std::optional<absl::string_view> ParseTitle(absl::string_view line) {
  line = TrimLeft(line);
  if (!absl::ConsumePrefix(&line, "Performance counter stats for")) return std::nullopt;
  line = TrimLeft(line);
  absl::ConsumeSuffix(&line, ":");
  if (absl::EndsWith(line, " runs)")) line = line.substr(0, line.rfind(" ("));
  if (absl::ConsumePrefix(&line, "'")) absl::ConsumeSuffix(&line, "'");
  return Trim(line);
}

bool IsFooter(absl::string_view line) {
  const absl::string_view time = TakeWord(line);
  if (time.empty() || !IsDigit(time[0])) return false;
  if (FirstWord(line) == "+-") {
    TakeWord(line);
    TakeWord(line);
  }
  if (TakeWord(line) != "seconds") return false;
  const absl::string_view kind = FirstWord(line);
  return kind == "time" || kind == "user" || kind == "sys";
}

bool IsTimeOfRun(absl::string_view line) {
  const absl::string_view time = TakeWord(line);
  const absl::string_view difference = TakeWord(line);
  return absl::EndsWith(line, "#") && IsDigit(time[0]) &&
         (absl::StartsWith(difference, "(+") || absl::StartsWith(difference, "(-"));
}

}  // namespace profconv::perf_stat
