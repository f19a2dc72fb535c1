// clang-format off
// Reads the heap profile of jemalloc 4 and later.
//
//   heap_v2/524288                          one sample in this many bytes
//     t*: 28: 114688 [0: 0]                 in use: objects, bytes [allocated: the same]
//     t0: 28: 114688 [0: 0]                 the same for one thread
//   @ 0x7f1b54ea2630 0x564893d53276         a stack, leaf first
//     t*: 28: 114688 [0: 0]
//
//   MAPPED_LIBRARIES:
//
//   profile = "heap_v2/" interval counts {"@" {address} counts} [memory map]
//   counts  = "t*:" numbers {"t" thread ":" numbers [name]}
// clang-format on

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/common/values/heap_values.h"
#include "converters/plugin/format.h"
#include "converters/symbols/address_profile.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::jemalloc {
namespace {

constexpr absl::string_view kTitle = "heap_v2/";

// In use, then allocated: objects and bytes of each.
using Counts = std::vector<int64_t>;

std::optional<Counts> ParseCounts(absl::string_view line) {
  if (TakeWord(line) != "t*:" || !absl::EndsWith(line, "]")) return std::nullopt;
  std::optional<Counts> counts = ParseHeapNumbers(line);
  return counts.has_value() && counts->size() == 4 ? counts : std::nullopt;
}

bool IsOfThread(absl::string_view line) { return TakeShape(line = TrimLeft(line), "t*: "); }

bool IsOfStack(absl::string_view line) { return FirstWord(line) == "@"; }

class HeapReader final : public SectionReader {
 public:
  explicit HeapReader(const ReadContext& context)
      : context_(context), damage_(context.diagnostics), profile_(context) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    if (total_.empty()) {
      ReadTitle(lines);
    } else if (symbols::MemoryMap::IsHeading(lines.Text())) {
      damage_.SkipLines(gap);
      profile_.ReadMap(lines);
      has_map_ = true;
    } else {
      damage_.SkipLines(gap);
      RETURN_IF_ERROR(ReadStack(lines));
    }
    while (IsOfThread(lines.Text())) lines.Advance();
    return absl::OkStatus();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    return !has_map_ && !gap.has_boundary &&
           (IsOfStack(lines.Text()) || symbols::MemoryMap::IsHeading(lines.Text()));
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    RETURN_IF_ERROR(damage_.Check(stacks_));
    // Before version 5.3 the total is the sum of the rows as printed. Since then each line is
    // written so that scaling it gives the estimate, and the total adds up only after scaling.
    if (printed_bytes_ != static_cast<double>(total_[1])) {
      const double bytes = Estimate(total_, 0, 1);
      context_.claims.push_back({.type = "inuse_space",
                                 .value = bytes,
                                 .tolerance = rounding_ + RoundingOf(total_),
                                 .source = "the first t* line",
                                 .line = total_line_});
    }
    return std::move(profile_).Finish(true);
  }

 private:
  bool HasAllocated() const { return total_[2] != 0; }

  double Estimate(const Counts& counts, size_t pair, size_t member) const {
    return static_cast<double>(counts[pair + member]) *
           HeapScale(counts[pair], counts[pair + 1], interval_);
  }

  // The scale follows the mean size, and both of its terms are printed as whole numbers.
  double RoundingOf(const Counts& counts) const {
    return 1 + Estimate(counts, 0, 1) / static_cast<double>(std::max<int64_t>(counts[0], 1));
  }

  void ReadTitle(LineReader& lines) {
    interval_ = *ParseCount(TrimLeft(lines.Text()).substr(kTitle.size()));
    lines.Advance();
    total_ = *ParseCounts(lines.Text());
    total_line_ = lines.Peek()->number;
    lines.Advance();
    AddHeapTypes(profile_.builder(), HasAllocated());
    SetHeapInterval(profile_.builder(), interval_);
  }

  absl::Status ReadStack(LineReader& lines) {
    const int64_t number = lines.Peek()->number;
    const std::string text(TrimLeft(symbols::TakeLineOfAddresses(lines)));
    const auto addresses = symbols::ParseAddresses(absl::string_view(text).substr(1));
    const std::optional<Counts> counts = ParseCounts(lines.Text());
    if (counts.has_value()) lines.Advance();
    if (!addresses.has_value() || !counts.has_value()) {
      damage_.SkipRecord({text, number}, "its addresses or its t* line cannot be read");
      return absl::OkStatus();
    }
    std::vector<int64_t> values;
    for (const size_t pair : {2, 0}) {
      for (size_t member = 0; member < 2 && (pair == 0 || HasAllocated()); ++member) {
        const std::optional<int64_t> value =
            ScaledValue(std::round(Estimate(*counts, pair, member)));
        if (!value.has_value()) return InputError(number, "the counts do not fit in 64 bits");
        values.push_back(*value);
      }
    }
    ++stacks_;
    printed_bytes_ += static_cast<double>((*counts)[1]);
    if (interval_ > 1) rounding_ += RoundingOf(*counts);
    const absl::Status status = profile_.Add(*addresses, symbols::Returns::kAll, values);
    return status.ok() ? status : InputError(number, status.message());
  }

  const ReadContext& context_;
  DamageLog damage_;
  symbols::AddressProfile profile_;
  int64_t interval_ = 0;
  Counts total_;
  int64_t total_line_ = 0;
  int64_t stacks_ = 0;
  double printed_bytes_ = 0;
  double rounding_ = 0;
  bool has_map_ = false;
};

bool MayStart(absl::string_view line) { return absl::StartsWith(line, kTitle); }

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  const bool has_interval = ParseCount(TrimLeft(lines.Text()).substr(kTitle.size())).has_value();
  return has_interval && ParseCounts(lines.Text(1)).has_value() ? Match::kCertain : Match::kNo;
}

}  // namespace
}  // namespace profconv::jemalloc

namespace profconv {

Format JemallocFormat() {
  return {.name = "jemalloc",
          .description = "jemalloc's heap profile",
          .input_extensions = {".heap"},
          .reader = TextReader{.detect = jemalloc::Detect,
                               .open = OpenSectionWith<jemalloc::HeapReader>,
                               .may_start = jemalloc::MayStart,
                               .first_bytes = "h"}};
}

}  // namespace profconv
