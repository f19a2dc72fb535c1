// clang-format off
// Reads the table that Python's cProfile and pstats print.
//
//            5208 function calls (5200 primitive calls) in 4.000 seconds
//      ncalls  tottime  percall  cumtime  percall filename:lineno(function)
//      5000/8    2.400    0.000    3.400    0.000 pantry.py:31(label_jar)
//         200    1.000    0.005    1.000    0.005 {built-in method time.sleep}
// clang-format on

#include <array>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/common/stacks/flat_table.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::cprofile {
namespace {

bool IsTitles(absl::string_view line) {
  return TakeWord(line) == "ncalls" && TakeWord(line) == "tottime" && TakeWord(line) == "percall";
}

bool IsSummary(absl::string_view line) {
  return TakeShape(line, "* function calls ") && absl::EndsWith(line, " seconds");
}

class StatsReader final : public FlatTableReader {
 public:
  explicit StatsReader(const ReadContext& context) : FlatTableReader(context) {}

 private:
  bool ReadHeader(absl::string_view line) override {
    if (!IsSummary(line))
      return IsTitles(line) || absl::StartsWith(line, "Ordered by") ||
             absl::StartsWith(line, "List reduced");
    if (const std::optional<Decimal> seconds =
            ParseDecimal(FirstWord(line.substr(line.rfind(" in ") + 4))))
      whole_ = seconds->ToDouble() * kBillion;
    return true;
  }

  std::optional<FlatRow> ParseRow(absl::string_view line) override {
    if (absl::string_view calls = TakeWord(line);
        !(TakeShape(calls, "*/*") || TakeShape(calls, "*")) || !calls.empty())
      return std::nullopt;
    std::array<double, 4> times{};
    for (double& time : times) {
      const std::optional<Decimal> seconds = ParseDecimal(TakeWord(line));
      if (!seconds.has_value()) return std::nullopt;
      time = seconds->ToDouble() * kBillion;
    }
    line = TrimLeft(line);
    FlatRow row{{}, times[0], times[2]};
    if (absl::ConsumePrefix(&line, "{") && absl::ConsumeSuffix(&line, "}")) {
      row.frame.name = built_in_ = absl::StrCat("<", line, ">");  // As a pstats file has it.
      return row;
    }
    const size_t open = line.find('(', line.rfind(':'));
    if (open == line.npos || !absl::ConsumeSuffix(&line, ")") ||
        !ParseSourcePlace(line.substr(0, open), row.frame))
      return std::nullopt;
    row.frame.name = line.size() > open + 1 ? line.substr(open + 1) : kUnknown;
    row.frame.start_line = row.frame.line;
    return row;
  }

  std::string built_in_;
};

bool MayStart(absl::string_view line) {
  return absl::EndsWith(line, " seconds") ? IsSummary(line) : absl::StartsWith(line, "ncalls ");
}

Match Detect(LineReader& lines, const Gap& /*gap*/) { return DetectByTitles(lines, IsTitles); }

}  // namespace
}  // namespace profconv::cprofile

namespace profconv {

Format CprofileFormat() {
  return {.name = "cprofile",
          .description = "the table that Python's cProfile prints",
          .reader = TextReader{.detect = cprofile::Detect,
                               .open = OpenSectionWith<cprofile::StatsReader>,
                               .may_start = cprofile::MayStart,
                               .first_bytes = "n",
                               .last_bytes = "s"}};
}

}  // namespace profconv
