// Reads a report of LeakSanitizer, alone or as part of another sanitizer, as a heap profile.
//
// clang-format off
//   ==42==ERROR: LeakSanitizer: detected memory leaks
//
//   Direct leak of 300 byte(s) in 3 object(s) allocated from:
//       #0 0x7fea46ab89cf in malloc asan_malloc_linux.cpp:69
//       #1 0x5584c55512f7 in main+0x1f (demo:arm64+0x12f7)
//       #2 0x7fea46845249  (/lib/libc.so.6+0x27249)
//
//   SUMMARY: AddressSanitizer: 300 byte(s) leaked in 3 allocation(s).
//
//   report = [opening] {leak {frame}} [summary]
//   frame  = "#" number address ["in" function] [file [":" line [":" column]] | "(" binary ")"]
// clang-format on

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/lines/wrapped_lines.h"
#include "converters/common/perf/names.h"
#include "converters/formats/lsan/grammar.h"
#include "converters/model/builder.h"
#include "converters/plugin/format.h"
#include "converters/text/words.h"

namespace profconv::lsan {
namespace {

constexpr int kObjects = 0;
constexpr int kBytes = 1;

bool EndsStack(absl::string_view line) {
  return StartsLeak(line) || IsOpening(line) || ParseSummary(line).has_value() || IsBoundary(line);
}

// How many lines ahead the stack goes on, after its frame with the number `last`.
std::optional<size_t> FindFrame(LineReader& lines, int64_t last) {
  return FindResumption(lines, 0, [&](absl::string_view line) {
    if (const std::optional<FrameLine> frame = ParseFrame(line))
      return frame->number > last ? LineRole::kResumes : LineRole::kEnds;
    return EndsStack(line) ? LineRole::kEnds : LineRole::kStray;
  });
}

// The frame at the current line. Mail may have wrapped its long name over further lines, of which
// the last ends in the file or the binary.
JoinedLines JoinFrame(LineReader& lines) {
  const auto is_whole = [](absl::string_view text) {
    const std::optional<FrameLine> frame = ParseFrame(text);
    return frame.has_value() && frame->has_place;
  };
  JoinedLines joined = JoinWrapped(lines, 0, [&](absl::string_view so_far, absl::string_view next) {
    return !is_whole(so_far) && !EndsStack(next) && !ParseFrame(next).has_value();
  });
  return joined.count == 1 || is_whole(joined.text) ? joined
                                                    : JoinedLines{std::string(lines.Text())};
}

// A report lists its direct leaks first, and each kind from the largest to the smallest.
bool MayFollow(const Leak& earlier, const Leak& later) {
  return earlier.direct == later.direct ? later.amount.bytes <= earlier.amount.bytes
                                        : earlier.direct;
}

class LeakReader final : public SectionReader {
 public:
  explicit LeakReader(const ReadContext& context)
      : diagnostics_(context.diagnostics),
        claims_(context.claims),
        damage_(context.diagnostics),
        builder_(context.NewBuilder()) {
    // pprof's own names for memory that has not been freed.
    builder_.AddSampleType("inuse_objects", "count");
    builder_.AddSampleType("inuse_space", "bytes");
    builder_.metadata().set_default_sample_type(builder_.InternString("inuse_space"));
  }

  absl::Status Read(LineReader& lines, const Gap& /*gap*/) override {
    const Line& line = *lines.Peek();
    const int64_t number = line.number;
    if (const std::optional<Leak> leak = ParseLeak(line.text)) {
      RETURN_IF_ERROR(ReadLeak(*leak, lines));
    } else {
      if (const std::optional<Amount> total = ParseSummary(line.text)) {
        ReadSummary(*total, number);
      } else if (StartsLeak(line.text)) {
        damage_.SkipRecord(line, "its bytes or objects cannot be read");
      } else if (IsOverflowNotice(line.text)) {
        diagnostics_.Report(Code::kLostSamples,
                            "the sanitizer found more leaks than it records, so the total is low",
                            number, line.text);
      } else if (ParseFrame(line.text).has_value()) {
        diagnostics_.Report(Code::kSkippedLines, "skipped a frame that belongs to no leak", number,
                            line.text);
      }
      lines.Advance();
    }
    return builder_.status().ok() ? absl::OkStatus()
                                  : InputError(number, builder_.status().message());
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    if (has_summary_ || gap.has_boundary) return false;
    const absl::string_view line = lines.Text();
    if (const std::optional<Leak> leak = ParseLeak(line); leak && last_leak_)
      return gap.other_lines == 0 || MayFollow(*last_leak_, *leak);
    if (StartsLeak(line) || ParseSummary(line).has_value()) return true;
    return gap.other_lines == 0 &&
           (IsRemark(line) || IsOverflowNotice(line) || ParseFrame(line).has_value());
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    RETURN_IF_ERROR(damage_.Check(leaks_));
    return std::move(builder_).Finish();
  }

 private:
  absl::Status ReadLeak(const Leak& leak, LineReader& lines) {
    if (leak.has_more) {
      diagnostics_.Report(Code::kSkippedLines, "skipped the text after the heading of a leak",
                          lines.Peek()->number, lines.Text());
    }
    const LabelSetId labels =
        builder_.InternTextLabels({{"leak", leak.direct ? "direct" : "indirect"}});
    lines.Advance();
    ASSIGN_OR_RETURN(const StackId stack, ReadStack(lines));
    Add(builder_.Sample(stack, labels), leak.amount);
    last_leak_ = leak;
    ++leaks_;
    return absl::OkStatus();
  }

  absl::StatusOr<StackId> ReadStack(LineReader& lines) {
    std::vector<LocationId> frames;
    int64_t last = -1;
    while (const std::optional<size_t> ahead = FindFrame(lines, last)) {
      SkipStrayLines(lines, *ahead, "a stack", diagnostics_);
      if (frames.size() + 2 > kMaxStackFrames) return TooDeepError(lines.Peek()->number);
      const int64_t number = ParseFrame(lines.Text())->number;
      if (number - 1 > last) frames.push_back(Hidden(lines.Peek()->number));
      last = number;
      frames.push_back(ReadFrame(lines));
    }
    if (frames.empty()) frames.push_back(Hidden(lines.last_number()));
    StackId stack = 0;
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
      stack = builder_.Push(stack, *frame);
    return stack;
  }

  LocationId ReadFrame(LineReader& lines) {
    const Line& line = *lines.Peek();
    const JoinedLines joined = JoinFrame(lines);
    const FrameLine parsed = *ParseFrame(joined.text);
    const size_t size = joined.count;
    Frame frame{parsed.function, parsed.binary, parsed.address, parsed.file, parsed.line};
    std::string name;
    if (frame.name.empty()) {
      name = perf::UnresolvedName(frame.binary);
      frame.name = name;
      frame.marks |= ir::UNRESOLVED;
    }
    // An inlined call shares its address with its caller. So may recursion, under the same name.
    const std::optional<FrameLine> caller = ParseFrame(lines.Text(size));
    if (caller && parsed.address != 0 && caller->address == parsed.address &&
        caller->function != parsed.function)
      frame.marks |= ir::INLINED;
    const bool cut = line.unterminated && !parsed.has_place;
    if (cut) {
      diagnostics_.Report(Code::kDamagedRecord, "the input ends inside a frame, which is left out",
                          line.number, line.text);
    }
    const LocationId location = cut ? Hidden(line.number) : builder_.InternFrame(frame);
    lines.Advance(size);
    return location;
  }

  LocationId Hidden(int64_t line) {
    diagnostics_.Report(Code::kHiddenWeight, "frames that the text leaves out are [not shown]",
                        line);
    return builder_.InternFrame({.name = kNotShown});
  }

  void Add(SampleId sample, const Amount& amount) {
    builder_.Add(sample, kObjects, amount.objects);
    builder_.Add(sample, kBytes, amount.bytes);
  }

  void ReadSummary(const Amount& total, int64_t line) {
    has_summary_ = true;
    for (const auto& [type, value] :
         {std::pair("inuse_space", total.bytes), std::pair("inuse_objects", total.objects)}) {
      claims_.push_back({.type = type,
                         .value = static_cast<double>(value),
                         .source = "the summary",
                         .line = line});
    }
    const Amount rest{total.bytes - builder_.profile().Total(kBytes),
                      total.objects - builder_.profile().Total(kObjects)};
    // Each leak has at least one object and one byte. Any other difference is a mismatch.
    if (rest.bytes <= 0 || rest.objects <= 0) return;
    diagnostics_.Report(Code::kHiddenWeight, "leaks that the text leaves out are [not shown]",
                        line);
    Add(builder_.Sample(builder_.Push(0, builder_.InternFrame({.name = kNotShown}))), rest);
  }

  Diagnostics& diagnostics_;
  Claims& claims_;
  DamageLog damage_;
  ProfileBuilder builder_;
  int64_t leaks_ = 0;
  std::optional<Leak> last_leak_;
  bool has_summary_ = false;
};

bool MayStart(absl::string_view line) {
  return absl::EndsWith(line, "allocated from:") || absl::EndsWith(line, "memory leaks") ||
         absl::StartsWith(line, "Direct ") || absl::StartsWith(line, "Indirect ");
}

// A heading alone may be quoted in prose or in source code, so a frame or a summary must follow.
Match Detect(LineReader& lines, const Gap& /*gap*/) {
  if (IsOpening(lines.Text())) return Match::kCertain;
  if (!ParseLeak(lines.Text()).has_value()) return Match::kNo;
  const std::optional<size_t> proof = FindResumption(lines, 1, [](absl::string_view line) {
    if (ParseFrame(line) || ParseLeak(line) || ParseSummary(line)) return LineRole::kResumes;
    return IsBoundary(line) ? LineRole::kEnds : LineRole::kStray;
  });
  return proof.has_value() ? Match::kCertain : Match::kPossible;
}

}  // namespace
}  // namespace profconv::lsan

namespace profconv {

Format LsanFormat() {
  return {.name = "lsan",
          .description = "a LeakSanitizer report, as a heap profile",
          .reader = TextReader{.detect = lsan::Detect,
                               .open = OpenSectionWith<lsan::LeakReader>,
                               .may_start = lsan::MayStart,
                               .streams = true,
                               .first_bytes = "DI",
                               .last_bytes = ":s"}};
}

}  // namespace profconv
