#include "converters/formats/lsan/reader.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/records/damage.h"
#include "converters/common/records/stray_lines.h"
#include "converters/common/records/wrapped_lines.h"
#include "converters/formats/lsan/grammar.h"
#include "converters/model/builder.h"
#include "converters/text/words.h"

namespace profconv::lsan {
namespace {

constexpr int kObjects = 0;
constexpr int kBytes = 1;

bool EndsStack(absl::string_view line) {
  return StartsLeak(line) || IsOpening(line) || ParseSummary(line).has_value() || IsBoundary(line);
}

// How far it is to the next frame of a stack whose last had the number `last`.
std::optional<size_t> FindFrame(LineReader& lines, int64_t last) {
  return FindResumption(lines, 0, [&](absl::string_view line) {
    if (const std::optional<FrameLine> frame = ParseFrame(line))
      return frame->number > last ? LineRole::kResumes : LineRole::kEnds;
    return EndsStack(line) ? LineRole::kEnds : LineRole::kStray;
  });
}

// Mail wraps a long frame before its file or binary.
bool CompletesFrame(absl::string_view so_far, absl::string_view next) {
  if (ParseFrame(so_far)->placed || EndsStack(next) || ParseFrame(next).has_value()) return false;
  const std::string joined = absl::StrCat(so_far, " ", next);
  const std::optional<FrameLine> whole = ParseFrame(joined);
  return whole.has_value() && whole->placed;
}

class LeakReader final : public SectionReader {
 public:
  explicit LeakReader(const ReadContext& context)
      : diagnostics_(context.diagnostics),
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
    if (const std::optional<Amount> leak = ParseLeak(line.text)) {
      const LabelSetId labels = builder_.InternTextLabels(
          {{"leak", FirstWord(line.text) == "Direct" ? "direct" : "indirect"}});
      lines.Advance();
      ASSIGN_OR_RETURN(const StackId stack, ReadStack(lines));
      Add(builder_.Sample(stack, labels), *leak);
      ++leaks_;
    } else {
      if (const std::optional<Amount> total = ParseSummary(line.text)) {
        AddTheRest(*total, number);
      } else if (StartsLeak(line.text)) {
        damage_.SkipRecord(line, "its bytes or objects cannot be read");
      }
      lines.Advance();
    }
    return builder_.status().ok() ? absl::OkStatus()
                                  : InputError(number, builder_.status().message());
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    return !summed_ && !gap.has_boundary &&
           (StartsLeak(lines.Text()) || ParseSummary(lines.Text()).has_value());
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    RETURN_IF_ERROR(damage_.Check(leaks_));
    return std::move(builder_).Finish();
  }

 private:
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
    const JoinedLines joined = JoinWrapped(lines, 0, CompletesFrame);
    const FrameLine parsed = *ParseFrame(joined.text);
    const size_t size = joined.count;
    Frame frame{parsed.function, parsed.binary, parsed.address, parsed.file, parsed.line};
    std::string name;
    if (frame.name.empty()) {
      name = frame.binary.empty() ? std::string(kUnknown)
                                  : absl::StrCat("[", BaseName(frame.binary), "]");
      frame.name = name;
      frame.marks |= ir::UNRESOLVED;
    }
    // An inlined call shares its address with its caller. So does recursion, but under one name.
    const std::optional<FrameLine> caller = ParseFrame(lines.Text(size));
    if (caller && caller->address == parsed.address && caller->function != parsed.function)
      frame.marks |= ir::INLINED;
    const bool cut = line.unterminated && !parsed.placed;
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

  void AddTheRest(const Amount& total, int64_t line) {
    summed_ = true;
    const Amount rest{total.bytes - builder_.profile().Total(kBytes),
                      total.objects - builder_.profile().Total(kObjects)};
    if (rest.bytes < 0 || rest.objects < 0) {
      diagnostics_.Report(Code::kSumMismatch, "the leaks add up to more than the summary", line);
    } else if (rest.bytes > 0 || rest.objects > 0) {
      diagnostics_.Report(Code::kHiddenWeight, "leaks that the text leaves out are [not shown]",
                          line);
      Add(builder_.Sample(builder_.Push(0, builder_.InternFrame({.name = kNotShown}))), rest);
    }
  }

  Diagnostics& diagnostics_;
  DamageLog damage_;
  ProfileBuilder builder_;
  int64_t leaks_ = 0;
  bool summed_ = false;
};

}  // namespace

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  if (IsOpening(lines.Text())) return Match::kCertain;
  return ParseLeak(lines.Text()).has_value() ? Match::kCertain : Match::kNo;
}

std::unique_ptr<SectionReader> Open(const ReadContext& context) {
  return std::make_unique<LeakReader>(context);
}

}  // namespace profconv::lsan

namespace profconv {

Format LsanFormat() {
  return {.name = "lsan",
          .description = "a LeakSanitizer report, as a heap profile",
          .reader = TextReader{.detect = lsan::Detect, .open = lsan::Open, .streams = true}};
}

}  // namespace profconv
