// clang-format off
// Reads gprof's flat profile.
//
//     %   cumulative   self              self     total
//    time   seconds   seconds    calls  ms/call  ms/call  name
//    55.00      2.20     2.20     4000     0.55     0.55  hammer_iron
//    15.00      2.80     0.60                             quench
// clang-format on

#include <array>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "converters/common/stacks/flat_table.h"
#include "converters/model/meaning.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::gprof {
namespace {

bool IsTitles(absl::string_view line) {
  return TakeWord(line) == "time" && TakeWord(line) == "seconds" && TakeWord(line) == "seconds";
}

bool MayStart(absl::string_view line) {
  return line[0] == '%' ? absl::StrContains(line, " cumulative ") : absl::StartsWith(line, "time ");
}

class FlatReader final : public FlatTableReader {
 public:
  explicit FlatReader(const ReadContext& context) : FlatTableReader(context) {
    type_name_ = std::string(kCpuType);
  }

 private:
  bool ReadHeader(absl::string_view line) override { return IsTitles(line); }

  std::optional<FlatRow> ParseRow(absl::string_view line) override {
    std::array<double, 3> figures{};  // The percentage, the running sum, and the self time.
    for (double& figure : figures) {
      const absl::string_view word = TakeWord(line);
      const std::optional<Decimal> number = ParseDecimal(word);
      if (!number.has_value() || IsDigits(word)) return std::nullopt;
      figure = number->ToDouble();
    }
    while (ParseDecimal(FirstWord(line)).has_value()) TakeWord(line);
    if (line.empty()) return std::nullopt;
    // The text states no total. The first row has the most digits to work it out from.
    if (!whole_.has_value() && figures[0] >= 1)
      whole_ = std::round(1e4 * figures[2] / figures[0]) * kBillion / 100;
    return FlatRow{{.name = TrimLeft(line)}, figures[2] * kBillion};
  }
};

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  return IsTitles(lines.Text()) || IsTitles(lines.Text(1)) ? Match::kCertain : Match::kNo;
}

}  // namespace
}  // namespace profconv::gprof

namespace profconv {

Format GprofFormat() {
  return {.name = "gprof",
          .description = "gprof's flat profile",
          .reader = TextReader{.detect = gprof::Detect,
                               .open = OpenSectionWith<gprof::FlatReader>,
                               .may_start = gprof::MayStart,
                               .first_bytes = "%t"}};
}

}  // namespace profconv
