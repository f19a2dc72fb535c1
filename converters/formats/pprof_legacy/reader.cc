// clang-format off
// Reads the profiles that came before pprof's protocol buffer: those of gperftools, and the text that
// Go writes with debug=1. cpu.h has the binary one.
//
//   heap profile: 3: 12000 [5: 20000] @ heapprofile         goroutine profile: total 5
//        3: 12000 [5: 20000] @ 0x55d0c276 0x55d0c2b0        5 @ 0x4378b6 0x4b685b 0x462d41
//                                                           # labels: {"field":"clover"}
//   MAPPED_LIBRARIES:                                       #  0x4b685a  main.rest+0x1a  apiary.go:18
//
//   profile = title {key "=" value} {row | thread} [memory map | Java's names | "# runtime.MemStats" ...]
//   row     = numbers "@" {address} [labels] {"#" address name place}
//
// Addresses are leaf first. Where Go names the frames below a row, those lines are the stack.
// clang-format on

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/common/values/heap_values.h"
#include "converters/formats/pprof_legacy/cpu.h"
#include "converters/formats/pprof_legacy/names.h"
#include "converters/formats/pprof_legacy/threads.h"
#include "converters/formats/pprof_legacy/title.h"
#include "converters/plugin/format.h"
#include "converters/symbols/address_profile.h"
#include "converters/text/words.h"

namespace profconv::pprof_legacy {
namespace {

constexpr absl::string_view kGoStatistics = "# runtime.MemStats";

struct Row {
  std::vector<int64_t> numbers;
  std::vector<uint64_t> addresses;
  std::optional<StackId> named;  // The stack, if the text names its frames.
  LabelSetId labels = 0;
  int64_t line = 0;
};

bool StartsRow(absl::string_view line) {
  const size_t at = line.find('@');
  return at != line.npos && IsDigit(TrimLeft(line)[0]) &&
         ParseHeapNumbers(line.substr(0, at)).has_value();
}

LineRole RoleBelowRow(absl::string_view line) {
  if (ParseGoFrame(line).has_value()) return LineRole::kResumes;
  return line.empty() || StartsRow(line) || IsBoundary(line) ? LineRole::kEnds : LineRole::kStray;
}

class TextProfileReader final : public SectionReader {
 public:
  explicit TextProfileReader(const ReadContext& context)
      : context_(context), damage_(context.diagnostics), profile_(context) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    if (title_line_ == 0) {
      ReadTitle(lines);
      return absl::OkStatus();
    }
    damage_.SkipLines(gap);
    if (StartsRow(lines.Text())) return ReadRow(lines);
    if (StartsThread(lines.Text())) return ReadThread(lines, last_thread_, profile_);
    RETURN_IF_ERROR(AddRows());
    ReadEnding(lines);
    return absl::OkStatus();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view line = TrimLeft(lines.Text());
    if (gap.has_boundary) return false;
    if (title_.is_java && ParseJavaFrame(line).has_value()) return true;
    if (ended_) return false;
    return (title_.kind == Kind::kThreads ? StartsThread(line) : StartsRow(line)) ||
           symbols::MemoryMap::IsHeading(line) || line == kGoStatistics;
  }

  absl::StatusOr<Profile> Finish(const Gap& gap) override {
    if (!ended_ && gap.other_lines == 1 && IsDigit(gap.first[0]) && !gap.has_blank)
      damage_.SkipRecord({gap.first, gap.first_number}, "it is cut short");
    RETURN_IF_ERROR(AddRows());
    return std::move(profile_).Finish(title_.kind == Kind::kHeap);
  }

 private:
  void ReadTitle(LineReader& lines) {
    ProfileBuilder& builder = profile_.builder();
    title_ = *ParseTitle(lines.Text());
    title_line_ = lines.Peek()->number;
    do {
      builder.AddHeaderLine(lines.Text());
      lines.Advance();
    } while (title_.ReadAttribute(lines.Text()));
    title_.AddSampleTypes(builder);
    builder.metadata().set_duration_nanos(ScaledValue(1e6 * title_.duration_ms).value_or(0));
    builder.Declare("dropped", title_.discarded);
    if (title_.discarded > 0) {
      context_.diagnostics.Report(Code::kLostSamples, "the profiler says that it discarded samples",
                                  title_line_);
    }
  }

  absl::Status ReadRow(LineReader& lines) {
    Row row{.line = lines.Peek()->number};
    const std::string text = symbols::TakeLineOfAddresses(lines);
    const size_t at = text.find('@');
    row.numbers = *ParseHeapNumbers(absl::string_view(text).substr(0, at));
    const auto addresses = symbols::ParseAddresses(absl::string_view(text).substr(at + 1));
    RETURN_IF_ERROR(ReadNames(lines, row));
    if (!addresses.has_value() || row.numbers.size() != title_.NumbersInRow()) {
      damage_.SkipRecord({text, row.line}, "its numbers or addresses cannot be read");
      return absl::OkStatus();
    }
    row.addresses = *addresses;
    rows_.push_back(std::move(row));
    return absl::OkStatus();
  }

  absl::Status ReadNames(LineReader& lines, Row& row) {
    ProfileBuilder& builder = profile_.builder();
    if (HasGoLabels(lines.Text())) {
      ASSIGN_OR_RETURN(row.labels, ParseGoLabels(*lines.Peek(), builder));
      lines.Advance();
    }
    std::vector<LocationId> frames;
    while (const std::optional<size_t> ahead = FindResumption(lines, 0, RoleBelowRow)) {
      SkipStrayLines(lines, *ahead, "a stack", context_.diagnostics);
      if (frames.size() == kMaxStackFrames) return TooDeepError(row.line);
      frames.push_back(InternNamedOrAddress(builder, *ParseGoFrame(lines.Text())));
      lines.Advance();
    }
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
      row.named = builder.Push(row.named.value_or(0), *frame);
    return absl::OkStatus();
  }

  void ReadEnding(LineReader& lines) {
    if (symbols::MemoryMap::IsHeading(lines.Text())) return profile_.ReadMap(lines);
    if (const std::optional<Frame> frame = ParseJavaFrame(lines.Text())) {
      profile_.Name(frame->address, *frame);
      return lines.Advance();
    }
    lines.Advance();
    while (FirstWord(lines.Text()) == "#" && absl::StrContains(lines.Text(), " = "))
      lines.Advance();
  }

  // Go 1.19 prints its mutex samples as taken. Go 1.26 multiplies them by the period, and still
  // prints the period, so only the counts can tell the two apart.
  void UndoScalingByGo() {
    const auto is_multiple = [&](const Row& row) { return row.numbers[1] % title_.period == 0; };
    if (!title_.is_go_mutex || title_.period <= 1 ||
        !std::all_of(rows_.begin(), rows_.end(), is_multiple))
      return;
    title_.period = 1;
    context_.diagnostics.Report(
        Code::kGuessedStructure,
        "every count is a multiple of the sampling period, so the counts "
        "are taken to include it already, as newer versions of Go write them",
        title_line_);
  }

  // The title has the sums of the rows as printed. Rows that a paste or a full buffer left out
  // become one row, unless they are samples, whose scale depends on each row.
  void AddRowForTheRest() {
    Row rest{.numbers = title_.totals, .line = title_line_};
    if (rest.numbers.empty()) return;
    for (const Row& row : rows_) {
      for (size_t i = 0; i < rest.numbers.size(); ++i)
        rest.numbers[i] = std::max<int64_t>(rest.numbers[i], -1) - row.numbers[i];
    }
    const auto [least, most] = std::minmax_element(rest.numbers.begin(), rest.numbers.end());
    if (*least < 0) {
      context_.diagnostics.Report(Code::kSumMismatch,
                                  "the rows add up to more than the title's total", title_line_);
    } else if (*most > 0 && title_.period > 1) {
      context_.diagnostics.Report(Code::kSumMismatch,
                                  "the title counts more than the rows, so some are missing",
                                  title_line_);
    } else if (*most > 0 && !rows_.empty()) {
      context_.diagnostics.Report(Code::kHiddenWeight,
                                  "rows that only the title counts are [not shown]", title_line_);
      ProfileBuilder& builder = profile_.builder();
      rest.named = builder.Push(0, builder.InternFrame({.name = kNotShown}));
      rows_.push_back(std::move(rest));
    }
  }

  // Does nothing the second time.
  absl::Status AddRows() {
    if (std::exchange(ended_, true)) return absl::OkStatus();
    RETURN_IF_ERROR(damage_.Check(std::ssize(rows_)));
    UndoScalingByGo();
    AddRowForTheRest();
    for (const Row& row : rows_) {
      const absl::Status status = AddRow(row);
      if (!status.ok()) return InputError(row.line, status.message());
    }
    return absl::OkStatus();
  }

  absl::Status AddRow(const Row& row) {
    const std::optional<std::vector<int64_t>> values = title_.ValuesOf(row.numbers);
    if (!values.has_value()) return InputError("the row's values do not fit in 64 bits");
    if (!row.named.has_value()) {
      return profile_.Add(row.addresses,
                          title_.is_java ? symbols::Returns::kNone : symbols::Returns::kAll,
                          *values, row.labels);
    }
    ProfileBuilder& builder = profile_.builder();
    const SampleId sample = builder.Sample(*row.named, row.labels);
    for (size_t type = 0; type < values->size(); ++type)
      builder.Add(sample, static_cast<int>(type), (*values)[type]);
    return builder.status();
  }

  const ReadContext& context_;
  DamageLog damage_;
  symbols::AddressProfile profile_;
  Title title_;
  int64_t title_line_ = 0;
  std::vector<Row> rows_;
  std::vector<uint64_t> last_thread_;
  bool ended_ = false;  // The rows have.
};

// Go's count profiles may have any name, so their titles are known by their ends.
bool MayStart(absl::string_view line) {
  if (absl::StartsWith(line, "heap profile:") || absl::StartsWith(line, "--- ")) return true;
  while (!line.empty() && IsDigit(line.back())) line.remove_suffix(1);
  return absl::EndsWith(line, " profile: total ");
}

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  if (!ParseTitle(lines.Text()).has_value()) return Match::kNo;
  const auto role_of = [](absl::string_view line) {
    return StartsRow(line) || StartsThread(line) ? LineRole::kResumes : LineRole::kStray;
  };
  // A title with no rows is claimed too, for the message that the profile is empty.
  return FindResumption(lines, 1, role_of).has_value() ? Match::kCertain : Match::kLikely;
}

}  // namespace
}  // namespace profconv::pprof_legacy

namespace profconv {

Format PprofLegacyFormat() {
  return {.name = "pprof-legacy",
          .description = "gperftools' heap and CPU profiles, and Go's profiles as text",
          .input_extensions = {".heap", ".prof"},
          .reader = TextReader{.detect = pprof_legacy::Detect,
                               .open = OpenSectionWith<pprof_legacy::TextProfileReader>,
                               .may_start = pprof_legacy::MayStart,
                               .binary = pprof_legacy::CpuReader(),
                               .first_bytes = "h-",
                               .last_bytes = "0123456789"}};
}

}  // namespace profconv
