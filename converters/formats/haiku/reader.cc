// Reads the output of Haiku's `profile`, whose layout block.h describes. It has no call stacks.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/formats/haiku/block.h"
#include "converters/formats/haiku/writer.h"
#include "converters/model/builder.h"
#include "converters/model/meaning.h"
#include "converters/plugin/format.h"
#include "converters/text/words.h"

namespace profconv::haiku {
namespace {

constexpr double kPercentRounding = 0.005;
// From the first counter to the heading of a table, with an empty line after each line.
constexpr size_t kMaxLinesToTable = 16;
// More ticks or microseconds than this are refused, so that no sum or product of them overflows.
constexpr double kMaxFigure = 4e15;

// Works out from the rows what a missing header would have said.
void InferHeader(Block& block, Diagnostics& diagnostics) {
  if (block.functions.empty()) return;
  const FunctionRow& top = block.functions.front();
  if (!block.interval.has_value() && top.hits > 0) block.interval = top.microseconds / top.hits;
  if (block.total.has_value()) return;
  double percent = 0;
  for (const FunctionRow& row : block.functions) percent += row.percent;
  const double slack = kPercentRounding * static_cast<double>(block.functions.size());
  block.inclusive |= percent > 100 + slack;
  if (percent >= 100 - slack || top.percent <= 0) return;
  block.total =
      std::llround(std::min(static_cast<double>(top.hits) * 100 / top.percent, 2 * kMaxFigure));
  diagnostics.Report(Code::kEstimated,
                     "the header is missing, so the total is worked out from a percentage",
                     block.line);
}

bool FitsIn64Bits(const Block& block) {
  auto ticks = static_cast<double>(block.total.value_or(0)) + static_cast<double>(block.unknown);
  for (const ImageRow& row : block.images)
    ticks += static_cast<double>(row.hits) + static_cast<double>(row.unknown);
  for (const FunctionRow& row : block.functions) ticks += static_cast<double>(row.hits);
  return std::max(ticks, 1.0) * std::max(static_cast<double>(block.interval.value_or(1)), 1.0) <=
         kMaxFigure;
}

class HaikuReader final : public SectionReader {
 public:
  explicit HaikuReader(const ReadContext& context)
      : diagnostics_(context.diagnostics),
        claims_(context.claims),
        damage_(context.diagnostics),
        builder_(context.NewBuilder()) {}

  absl::Status Read(LineReader& lines, const Gap& /*gap*/) override {
    Block block = ReadBlock(lines, damage_, diagnostics_);
    InferHeader(block, diagnostics_);
    if (!block.interval.has_value()) block.interval = interval_;
    titles_.emplace(block.thread, block.id);
    if (!FitsIn64Bits(block))
      return InputError(block.line, "the ticks do not fit in 64 bits as nanoseconds");
    if (builder_.profile().type_count() == 0) AddTypes(block);
    rows_ += static_cast<int64_t>(block.functions.size() + block.images.size()) + 1;
    AddBlock(block);
    return builder_.status().ok() ? absl::OkStatus()
                                  : InputError(block.line, builder_.status().message());
  }

  // The program's own output may stand between the blocks. One run has one mode and one interval,
  // and prints each thread once.
  bool Continues(LineReader& lines, const Gap& gap) override {
    if (gap.has_boundary || !IsTitle(lines.Text())) return false;
    const Block next = PeekHeader(lines);
    return next.inclusive == inclusive_ && (!next.interval || next.interval == interval_) &&
           !titles_.contains({next.thread, next.id});
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    RETURN_IF_ERROR(damage_.Check(rows_));
    for (const ir::DeclaredCount& count : builder_.metadata().declared()) {
      // Missed ticks are time that the timer skipped, which is usual. Dropped ones were lost.
      if (builder_.profile().string(count.name()) != "dropped") continue;
      diagnostics_.Report(Code::kLostSamples, absl::StrCat("the profiler dropped ", count.count(),
                                                           " ticks, which are in no row"));
    }
    if (!inclusive_) claims_.push_back(total_);
    return std::move(builder_).Finish();
  }

 private:
  void AddTypes(const Block& block) {
    inclusive_ = block.inclusive;
    interval_ = block.interval;
    ir::Metadata& metadata = builder_.metadata();
    if (inclusive_) {
      builder_.AddSampleType("inclusive", "count", ir::SampleType::INCLUSIVE);
      metadata.set_default_sample_type(builder_.InternString("inclusive"));
      diagnostics_.Report(Code::kOverlap,
                          "hits are inclusive (-f): rows overlap, and their sum is not the total",
                          block.line);
    } else if (block.interval.value_or(0) == 0) {
      builder_.AddSampleType("samples", "count");
      metadata.set_default_sample_type(builder_.InternString("samples"));
    } else {
      builder_.AddSampleType("samples", "count");
      builder_.AddSampleType("cpu", "nanoseconds");
      metadata.set_default_sample_type(builder_.InternString("cpu"));
    }
    builder_.SetPeriod(kCpuType, "nanoseconds", block.interval.value_or(0) * 1000);
  }

  void AddBlock(const Block& block) {
    labels_ = builder_.InternTextLabels({{kCommLabel, block.thread}, {kTidLabel, block.id}});
    tick_nanos_ = block.interval.value_or(0) * 1000;
    builder_.Declare("dropped", block.dropped);
    builder_.Declare("missed", block.missed);

    // Each process numbers its images anew, so an id means nothing outside its block.
    struct Image {
      absl::string_view name;
      int64_t unexplained = 0;
    };
    std::map<int64_t, Image> images;
    for (const ImageRow& row : block.images) images[row.image] = {row.name, row.hits - row.unknown};
    int64_t listed = block.unknown;
    for (const FunctionRow& row : block.functions) {
      CheckRow(row, block);
      Image& image = images[row.image];
      image.unexplained -= row.hits;
      listed += row.hits;
      AddHits(row.name, image.name, row.hits);
    }
    AddHits(kUnknown, "", block.unknown);
    if (inclusive_) return;  // Inclusive hits overlap, so no sum holds.

    const int64_t shown = listed;
    int64_t in_no_function = 0;
    for (const ImageRow& row : block.images) {
      AddHits(kUnknown, row.name, row.unknown);
      in_no_function += row.unknown;
      const int64_t unexplained = std::exchange(images[row.image].unexplained, 0);
      if (unexplained < 0) {
        diagnostics_.Report(Code::kSumMismatch, "an image has fewer hits than its functions",
                            block.line, row.name);
      }
      AddHits(kNotShown, row.name, unexplained);
      listed += row.unknown + std::max<int64_t>(unexplained, 0);
    }
    const int64_t total = block.total.value_or(listed);
    AddHits(kNotShown, "", total - listed);
    total_.value += static_cast<double>(total);
    if (total < listed && total_.line == 0) total_.line = block.line;
    if (total >= listed && total > shown + in_no_function) {
      diagnostics_.Report(
          Code::kSumMismatch, "the rows add up to less than the total; the rest is [not shown]",
          block.line, absl::StrCat(shown + in_no_function, " of ", total, " ticks"));
    }
  }

  // A row that fails these checks was edited, or belongs to another thread.
  void CheckRow(const FunctionRow& row, const Block& block) {
    if (row.microseconds != row.hits * block.interval.value_or(0)) {
      diagnostics_.Report(Code::kSumMismatch, "a row's time is not its hits times the interval",
                          row.line, row.name);
    }
    if (block.total.value_or(0) == 0) return;
    const double percent = 100 * static_cast<double>(row.hits) / static_cast<double>(*block.total);
    // Twice the rounding, since the total may itself come from a rounded percentage.
    if (std::abs(percent - row.percent) > 2 * kPercentRounding + 1e-9) {
      diagnostics_.Report(Code::kSumMismatch, "a row's percentage is not its share of the total",
                          row.line, row.name);
    }
  }

  void AddHits(absl::string_view name, absl::string_view image, int64_t hits) {
    if (hits <= 0) return;
    if (image == kUnknown) image = {};
    Frame frame{.name = name, .binary = image};
    // The kernel and its add-ons have bare names.
    if (!image.empty() && image[0] != '/' && image != "commpage") frame.marks |= ir::KERNEL;
    if (name == kUnknown) frame.marks |= ir::UNRESOLVED;
    const SampleId sample = builder_.Sample(builder_.Push(0, builder_.InternFrame(frame)), labels_);
    builder_.Add(sample, 0, hits);
    if (builder_.profile().type_count() > 1) builder_.Add(sample, 1, hits * tick_nanos_);
  }

  Diagnostics& diagnostics_;
  Claims& claims_;
  DamageLog damage_;
  ProfileBuilder builder_;
  bool inclusive_ = false;
  std::optional<int64_t> interval_;
  std::set<std::pair<std::string, std::string>> titles_;  // The name and the id of each thread.
  Claim total_{.type = "samples", .source = "`total ticks`"};
  int64_t rows_ = 0;
  // Of the current block.
  LabelSetId labels_ = 0;
  int64_t tick_nanos_ = 0;
};

bool MayStart(absl::string_view line) {
  if (TakeShape(line, "*")) return !line.empty() && IsBlank(line[0]);
  return absl::StartsWith(line, "profiling ") || absl::StartsWith(line, "hits") ||
         absl::StartsWith(line, "tick ") || absl::StartsWith(line, "total ");
}

// Whether two rows have the same time for each hit, and percentages of the same total.
bool AreOfOneTable(const FunctionRow& a, const FunctionRow& b) {
  const auto interval = [](const FunctionRow& row) {
    return row.hits > 0 && row.microseconds % row.hits == 0 ? row.microseconds / row.hits : 0;
  };
  const auto a_hits = static_cast<double>(a.hits);
  const auto b_hits = static_cast<double>(b.hits);
  return interval(a) > 1 && interval(a) == interval(b) &&
         std::abs(a_hits * b.percent - b_hits * a.percent) <= (a_hits + b_hits) * kPercentRounding;
}

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  if (IsTitle(lines.Text())) return Match::kCertain;
  if (IsTableHeading(lines.Text())) return Match::kLikely;
  if (IsFirstCounter(lines.Text())) {  // Any program may log its "total ticks:".
    for (size_t ahead = 1; ahead <= kMaxLinesToTable; ++ahead) {
      if (IsTableHeading(lines.Text(ahead))) return Match::kLikely;
    }
    return Match::kPossible;
  }
  const std::optional<FunctionRow> first = ParseFunctionRow(lines.Text());
  if (!first.has_value()) return Match::kNo;
  const std::optional<FunctionRow> second = ParseFunctionRow(lines.Text(1));
  return second.has_value() && AreOfOneTable(*first, *second) ? Match::kLikely : Match::kPossible;
}

}  // namespace
}  // namespace profconv::haiku

namespace profconv {

Format HaikuFormat() {
  return {.name = "haiku",
          .description = "the output of Haiku's `profile`",
          .reader = TextReader{.detect = haiku::Detect,
                               .open = OpenSectionWith<haiku::HaikuReader>,
                               .may_start = haiku::MayStart,
                               .first_bytes = "pht0123456789"},
          .writer = Writer{.needs = {.binaries = true, .threads = true},
                           .keeps = {.labels = {"comm", "tid"},
                                     .binaries = true,
                                     .accuracy = true,
                                     .caveats = false,
                                     .only_ticks_and_time = true},
                           .write = haiku::Write}};
}

}  // namespace profconv
