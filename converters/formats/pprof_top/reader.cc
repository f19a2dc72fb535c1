// clang-format off
// Reads the table of `go tool pprof -top`.
//
//   Type: cpu
//   Showing nodes accounting for 4.40s, 55.00% of 8s total
//         flat  flat%   sum%        cum   cum%
//        2.80s 35.00% 35.00%      3.60s 45.00%  main.(*Vine).Prune
//       1600ms 20.00% 55.00%      1.60s 20.00%  main.weigh (inline)
// clang-format on

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/common/stacks/flat_table.h"
#include "converters/model/units.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::pprof_top {
namespace {

struct Amount {
  double value = 0;        // In the finest unit of its kind.
  absl::string_view unit;  // Empty for 0, which has none.
};

std::optional<Amount> ParseAmount(absl::string_view word) {
  const size_t digits = std::min(word.find_first_not_of("-.0123456789"), word.size());
  const std::optional<Decimal> number = ParseDecimal(word.substr(0, digits));
  const UnitSize size = SizeOfUnit(word.substr(digits));
  if (!number.has_value() || !(size.is_time() || size.is_memory() || size.is_count()))
    return std::nullopt;
  if (word == "0") return Amount();
  const char* unit = size.is_time() ? "nanoseconds" : size.is_memory() ? "bytes" : "count";
  return Amount{number->ToDouble() * static_cast<double>(size.size), unit};
}

bool IsTitles(absl::string_view line) {
  return TakeWord(line) == "flat" && TakeWord(line) == "flat%" && TakeWord(line) == "sum%" &&
         TakeWord(line) == "cum";
}

class TopReader final : public FlatTableReader {
 public:
  explicit TopReader(const ReadContext& context) : FlatTableReader(context) { type_name_ = "flat"; }

 private:
  bool ReadHeader(absl::string_view line) override {
    if (absl::ConsumePrefix(&line, "Type: ")) {
      type_name_ = std::string(FirstWord(line));
      return true;
    }
    if (absl::string_view rest = line;
        absl::StartsWith(line, "Showing nodes") && TakeLastWord(rest) == "total") {
      if (const std::optional<Amount> whole = ParseAmount(LastWord(rest))) whole_ = whole->value;
    }
    const absl::string_view word = FirstWord(line);
    return IsTitles(line) || word == "Showing" || word == "Dropped" || word == "Time:" ||
           word == "Duration:";
  }

  std::optional<FlatRow> ParseRow(absl::string_view line) override {
    const std::optional<Amount> self = ParseAmount(TakeWord(line));
    const std::optional<double> percent = ParsePercent(TakeWord(line));
    if (!self.has_value() || !percent.has_value() || !ParsePercent(TakeWord(line)).has_value())
      return std::nullopt;
    const std::optional<Amount> total = ParseAmount(TakeWord(line));
    if (!total.has_value() || !ParsePercent(TakeWord(line)).has_value() || line.empty())
      return std::nullopt;
    if (!total->unit.empty()) unit_ = std::string(total->unit);
    if (!whole_.has_value() && *percent >= 1) whole_ = 100 * self->value / *percent;
    (void)(absl::ConsumeSuffix(&line, " (inline)") ||
           absl::ConsumeSuffix(&line, " (partial-inline)"));
    return FlatRow{{.name = TrimLeft(line)}, self->value, total->value};
  }
};

bool MayStart(absl::string_view line) {
  return absl::StartsWith(line, "Type: ") || absl::StartsWith(line, "Showing nodes") ||
         absl::StartsWith(line, "flat ");
}

Match Detect(LineReader& lines, const Gap& /*gap*/) { return DetectByTitles(lines, IsTitles); }

}  // namespace
}  // namespace profconv::pprof_top

namespace profconv {

Format PprofTopFormat() {
  return {.name = "pprof-top",
          .description = "the table of `go tool pprof -top`",
          .reader = TextReader{.detect = pprof_top::Detect,
                               .open = OpenSectionWith<pprof_top::TopReader>,
                               .may_start = pprof_top::MayStart,
                               .first_bytes = "TSf"}};
}

}  // namespace profconv
