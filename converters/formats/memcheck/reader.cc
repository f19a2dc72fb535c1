// clang-format off
// Reads the leak report of valgrind's memcheck, as a heap profile. Its other errors are no leaks.
//
//   ==42== 96 (32 direct, 64 indirect) bytes in 1 blocks are definitely lost in loss record 3 of 3
//   ==42==    at 0x4846828: malloc (vg_replace_malloc.c:442)
//   ==42==    by 0x10941C: main (booth.c:71)
//   ==42==
//   ==42== LEAK SUMMARY:
//   ==42==    definitely lost: 32 bytes in 1 blocks
//   ==42==    indirectly lost: 64 bytes in 2 blocks
// clang-format on

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/status.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/common/stacks/valgrind_frame.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::memcheck {
namespace {

enum Kind { kDefinite, kIndirect, kPossible, kReachable, kKinds };
constexpr absl::string_view kPhrases[] = {"definitely lost", "indirectly lost", "possibly lost",
                                          "still reachable"};
constexpr absl::string_view kLabels[] = {"direct", "indirect", "possible", "reachable"};

absl::string_view WithoutProcess(absl::string_view line) {
  line = TrimLeft(line);
  (void)TakeShape(line, "==*==");
  return TrimLeft(line);
}

struct Loss {
  Kind kind = kDefinite;
  int64_t bytes = 0;
  int64_t indirect_bytes = 0;
};

std::optional<Loss> ParseHeading(absl::string_view line) {
  line = WithoutProcess(line);
  const std::optional<int64_t> all = ParseGroupedCount(TakeWord(line));
  const auto* phrase = absl::c_find_if(kPhrases, [&](absl::string_view known) {
    return absl::StrContains(line, absl::StrCat(" blocks are ", known));
  });
  if (!all.has_value() || phrase == std::end(kPhrases)) return std::nullopt;
  const int64_t direct =
      absl::ConsumePrefix(&line, " (") ? ParseGroupedCount(TakeWord(line)).value_or(*all) : *all;
  return Loss{static_cast<Kind>(phrase - kPhrases), direct, std::max<int64_t>(*all - direct, 0)};
}

std::optional<Loss> ParseSummary(absl::string_view line) {
  line = WithoutProcess(line);
  for (const Kind kind : {kDefinite, kIndirect, kPossible, kReachable}) {
    if (!absl::ConsumePrefix(&line, absl::StrCat(kPhrases[kind], ":"))) continue;
    if (const std::optional<int64_t> bytes = ParseGroupedCount(TakeWord(line));
        bytes.has_value() && TakeWord(line) == "bytes")
      return Loss{kind, *bytes};
  }
  return std::nullopt;
}

LineRole RoleOf(absl::string_view line) {
  absl::string_view text = WithoutProcess(line);
  if (text.empty() || IsBoundary(line) || ParseHeading(line).has_value() || text == "LEAK SUMMARY:")
    return LineRole::kEnds;
  return absl::ConsumePrefix(&text, "at 0x") || absl::ConsumePrefix(&text, "by 0x")
             ? LineRole::kResumes
             : LineRole::kStray;
}

class LossReader final : public SectionReader {
 public:
  explicit LossReader(const ReadContext& context)
      : context_(context), dump_(context, ir::SampleType::MEMORY, "inuse_space", "bytes") {}

  absl::Status Read(LineReader& lines, const Gap& /*gap*/) override {
    const int64_t number = lines.Peek()->number;
    const std::optional<Loss> loss = ParseHeading(lines.Text());
    if (const std::optional<Loss> total = ParseSummary(lines.Text()))
      totals_[total->kind] = total->bytes;
    lines.Advance();
    if (!loss.has_value()) return absl::OkStatus();
    for (; const std::optional<size_t> ahead = FindResumption(lines, 0, RoleOf); lines.Advance()) {
      SkipStrayLines(lines, *ahead, "a stack", context_.diagnostics);
      if (lines.Peek()->unterminated && !absl::EndsWith(lines.Text(), ")")) {
        dump_.damage().SkipRecord(*lines.Peek(), "it is cut short");
        dump_.AddHidden(number);
      } else {
        dump_.AddFrame(ParseValgrindFrame(WithoutProcess(lines.Text()).substr(3)));
      }
    }
    if (!dump_.has_frames()) dump_.AddHidden(number);
    ASSIGN_OR_RETURN(const StackId stack, dump_.Take(number));
    Add(stack, loss->kind, loss->bytes);
    if (loss->indirect_bytes > 0) indirect_.emplace_back(stack, loss->indirect_bytes);
    return dump_.builder().status();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view text = WithoutProcess(lines.Text());
    if (gap.has_boundary || totals_[kReachable].has_value()) return false;
    return text.empty() || text == "LEAK SUMMARY:" || ParseHeading(text).has_value() ||
           ParseSummary(text).has_value();
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    // Indirect leaks have records of their own only with --show-leak-kinds.
    const bool has_own_records = sums_[kIndirect] > 0;
    for (const auto& [stack, bytes] : indirect_) Add(stack, kIndirect, has_own_records ? 0 : bytes);
    for (const Kind kind : {kDefinite, kIndirect, kPossible, kReachable}) {
      if (!totals_[kind].has_value() || *totals_[kind] == sums_[kind] ||
          (kind == kReachable && sums_[kind] == 0))
        continue;
      if (*totals_[kind] < sums_[kind]) {
        context_.diagnostics.Report(Code::kSumMismatch,
                                    "the records add up to more than the leak summary", 0,
                                    kPhrases[kind]);
        continue;
      }
      context_.diagnostics.Report(Code::kHiddenWeight,
                                  "leaks that the text leaves out are [not shown]");
      Add(dump_.builder().Push(0, dump_.builder().InternFrame({.name = kNotShown})), kind,
          *totals_[kind] - sums_[kind]);
    }
    return std::move(dump_).Finish();
  }

 private:
  void Add(StackId stack, Kind kind, int64_t bytes) {
    ProfileBuilder& builder = dump_.builder();
    if (bytes > 0 &&
        builder.Add(builder.Sample(stack, builder.InternTextLabels({{"leak", kLabels[kind]}})), 0,
                    bytes))
      sums_[kind] += bytes;
  }

  const ReadContext& context_;
  StackDump dump_;
  std::array<int64_t, kKinds> sums_{};
  std::array<std::optional<int64_t>, kKinds> totals_;
  std::vector<std::pair<StackId, int64_t>> indirect_;
};

bool MayStart(absl::string_view line) {
  return IsDigit(line.back()) && absl::StrContains(line, " in loss record ");
}

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  return ParseHeading(lines.Text()).has_value() && FindResumption(lines, 1, RoleOf).has_value()
             ? Match::kCertain
             : Match::kNo;
}

}  // namespace
}  // namespace profconv::memcheck

namespace profconv {

Format MemcheckFormat() {
  return {.name = "memcheck",
          .description = "the leak report of valgrind's memcheck, as a heap profile",
          .reader = TextReader{.detect = memcheck::Detect,
                               .open = OpenSectionWith<memcheck::LossReader>,
                               .may_start = memcheck::MayStart,
                               .streams = true,
                               .last_bytes = "0123456789"}};
}

}  // namespace profconv
