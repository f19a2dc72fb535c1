#include "tests/support/invariants.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/model/validator.h"
#include "converters/plugin/format_table.h"
#include "converters/text/line_reader.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"
#include "tests/support/convert.h"
#include "tests/support/expect.h"
#include "tests/support/memory_file.h"
#include "tests/support/symbol_invariants.h"

namespace profconv::test {
namespace {

constexpr size_t kLongestMessage = 4096;

absl::Status CheckMessage(absl::string_view message) {
  const std::string printable = Printable(message);
  return Expect(!message.empty() && message.size() <= kLongestMessage && printable == message,
                "a message is not fit to print: ", printable);
}

absl::Status CheckMessages(const Diagnostics& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics.all())
    RETURN_IF_ERROR(CheckMessage(diagnostic.Describe()));
  return absl::OkStatus();
}

// In the type's own unit.
long double DefaultTotal(const Profile& profile) {
  const int type = profile.default_type();
  return profile.Total(type) / std::pow(10.0L, profile.type(type).decimals());
}

absl::Status CheckTotal(long double found, long double expected, long double slack = 0) {
  // speedscope's weights are doubles, and a report's pass through them.
  return Expect(std::abs(found - expected) <= slack + std::abs(expected) * 1e-12L, "the total is ",
                static_cast<double>(found), " and not ", static_cast<double>(expected));
}

// As other tools read it: the last word of each line is its weight.
absl::Status CheckFolded(const Profile& profile, absl::string_view text) {
  const int type = profile.is_comparison() ? 1 : profile.default_type();
  __int128_t sum = 0;
  for (const absl::string_view line : absl::StrSplit(absl::StripSuffix(text, "\n"), '\n')) {
    const absl::string_view word = LastWord(line);
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(absl::StripPrefix(word, "-"), '.');
    std::string digits = parts.first + parts.second;
    digits.resize(parts.first.size() + profile.type(type).decimals(), '0');
    const std::optional<int64_t> weight = ParseCount(digits);
    if (!weight.has_value() || word == line) return Expect(false, "no weight in ", Quoted(line));
    sum += word[0] == '-' ? -*weight : *weight;
  }
  return Expect(sum == profile.Total(type), "the weights do not add up to the total");
}

absl::Status CheckReadBack(const Profile& profile, const Format& format, absl::string_view bytes) {
  // The readers of these two work in doubles, and refuse or round what those cannot hold.
  for (int type = 0; type < profile.type_count(); ++type) {
    if (profile.Total(type) > 1'000'000'000'000'000 &&
        (format.name == "perf-report" || format.name == "haiku"))
      return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const ReadResult back, TryRead(bytes, {.format = format.name, .blocks = {1}}));
  RETURN_IF_ERROR(Expect(back.diagnostics.Count(Code::kRepaired) == 0, "it is repaired"));
  RETURN_IF_ERROR(Expect(back.sections.size() == 1, "it has several sections"));
  if (const Diagnostic* damage = back.diagnostics.FirstDamage())
    return absl::InternalError(damage->Describe());
  const int type = profile.default_type();
  if (format.name == "perf-script")
    return CheckTotal(DefaultTotal(back.profile), profile.Total(type));
  if (format.name == "speedscope") {
    // Nine decimals are read, and each weight may be rounded.
    if (profile.is_comparison()) return absl::OkStatus();
    return CheckTotal(DefaultTotal(back.profile), DefaultTotal(profile),
                      back.diagnostics.Count(Code::kRounded) * profile.sample_count());
  }
  if (format.name != "haiku") return CheckTotal(DefaultTotal(back.profile), DefaultTotal(profile));
  if (profile.type(type).accuracy() == ir::SampleType::INCLUSIVE) return absl::OkStatus();
  return profile.type_unit(type) == "nanoseconds" && profile.type(type).decimals() == 0
             ? CheckTotal(back.profile.Total(1), profile.Total(type), 1000)
             : CheckTotal(back.profile.Total(0), profile.Total(type));
}

absl::Status CheckWriter(const Profile& profile, const Format& format) {
  Diagnostics diagnostics;
  const absl::StatusOr<std::string> bytes = TryWrite(profile, format.name, &diagnostics);
  if (!bytes.ok()) {
    RETURN_IF_ERROR(Expect(!format.writer->binary, "it refuses: ", bytes.status().message()));
    return CheckMessage(bytes.status().message());
  }
  RETURN_IF_ERROR(CheckMessages(diagnostics));
  const auto is_control = [](char c) { return c >= 0 && c < ' ' && c != '\n' && c != '\t'; };
  RETURN_IF_ERROR(
      Expect(format.writer->binary || std::none_of(bytes->begin(), bytes->end(), is_control),
             "it has a control character"));
  if (format.name == "folded") RETURN_IF_ERROR(CheckFolded(profile, *bytes));
  if (format.can_read()) return CheckReadBack(profile, format, *bytes);
  return Expect(format.writer->binary || ValidUtf8(*bytes) == *bytes, "it is not UTF-8");
}

absl::Status CheckFastPath(absl::string_view bytes, ReadOptions options, int threads,
                           const ReadResult& slow) {
  if (slow.format().name != "perf-script" && slow.format().name != "folded")
    return absl::OkStatus();
  options.blocks = {threads, 256 + bytes.size() % 512};
  ASSIGN_OR_RETURN(const ReadResult fast, TryRead(bytes, options));
  return Expect(Write(fast.profile, "ir") == Write(slow.profile, "ir") &&
                    Warnings(fast.diagnostics) == Warnings(slow.diagnostics),
                "the fast path gives another result");
}

// Most writers ask for less than everything, and readers then add samples up early.
absl::Status CheckWithoutDetail(absl::string_view bytes, ReadOptions options,
                                const ReadResult& full) {
  options.detail = {};
  options.section = static_cast<int>(full.chosen) + 1;
  ASSIGN_OR_RETURN(const ReadResult plain, TryRead(MemoryFileSource(bytes), options));
  return Expect(Stacks(plain.profile) == Stacks(full.profile),
                "the stacks differ when no detail is asked for");
}

const std::vector<const Format*>& WritableFormats() {
  static const auto* const writable = [] {
    auto* formats = new std::vector<const Format*>;
    for (const Format& format : BuiltInFormats().formats()) {
      if (format.can_write()) formats->push_back(&format);
    }
    return formats;
  }();
  return *writable;
}

absl::Status CheckReader(absl::string_view bytes, ReadOptions options, Checks checks) {
  options.blocks = {1, 0};
  const absl::StatusOr<ReadResult> reading = TryRead(MemoryFileSource(bytes), options);
  if (!reading.ok()) return CheckMessage(reading.status().message());
  RETURN_IF_ERROR(Validate(reading->profile.data()));
  RETURN_IF_ERROR(CheckMessages(reading->diagnostics));
  if (checks == Checks::kAll || bytes.size() % 4 == 0)
    RETURN_IF_ERROR(CheckFastPath(bytes, options, 1, *reading));
  if (checks == Checks::kNoWriter) return absl::OkStatus();
  RETURN_IF_ERROR(CheckFastPath(bytes, options, 3, *reading));
  RETURN_IF_ERROR(CheckWithoutDetail(bytes, options, *reading));
  if (checks == Checks::kAll) return CheckWriters(reading->profile);
  const Format& format = *WritableFormats()[bytes.size() % WritableFormats().size()];
  return InFile("written as " + format.name, CheckWriter(reading->profile, format));
}

// A recording with the files of its machine. The input is the recording, a binary, kallsyms, a
// perf-PID.map and a jit-PID.dump, with a mark between each two.
absl::Status CheckPerfDataWithFiles(absl::string_view bytes, Checks checks) {
  std::vector<absl::string_view> parts = absl::StrSplit(bytes, "=NEXT FILE=");
  parts.resize(5);
  const MemoryHost host([&](absl::string_view path) -> absl::string_view {
    if (path == "/root/bin/program") return parts[1];
    if (absl::EndsWith(path, "/kallsyms")) return parts[2];
    if (absl::EndsWith(path, ".map")) return parts[3];
    return absl::EndsWith(path, ".dump") ? parts[4] : "";
  });
  return CheckReader(
      parts[0], {.format = "perf-data", .format_options = {{{"symfs", "/root"}}}, .host = &host},
      checks);
}

// Lines keep their order, and change only if a note says so. A line of nothing but a quotation mark
// or a time becomes empty without one.
absl::Status CheckRepair(absl::string_view bytes) {
  Input input(MemorySource(bytes));
  std::vector<absl::string_view> original;
  while (!bytes.empty()) original.push_back(TakeLine(bytes));
  int64_t number = 1;
  for (LineReader lines(input); lines.Peek() != nullptr;) {
    RETURN_IF_ERROR(Expect(lines.Peek()->number >= number, "a line number goes back"));
    number = lines.Peek()->number;
    RETURN_IF_ERROR(Expect(number <= std::ssize(original), "a line number is too high"));
    RETURN_IF_ERROR(Expect(!absl::StrContains(lines.Text(), '\n'), "a line holds a line end"));
    const bool changed = !lines.Text().empty() && lines.Text() != original[number - 1];
    Diagnostics diagnostics;
    lines.Advance();
    lines.TakeRepairs(&diagnostics);
    RETURN_IF_ERROR(
        Expect(!changed || !diagnostics.all().empty(), "a line changed without a note"));
  }
  return absl::OkStatus();
}

// The targets that give no profile.
struct PartTarget {
  absl::string_view name;
  absl::Status (*check)(absl::string_view bytes);
};
constexpr PartTarget kPartTargets[] = {
    {"repair", CheckRepair},       {"elf", CheckElf},
    {"unwinding", CheckUnwinding}, {"kallsyms", CheckKallsyms},
    {"perf-map", CheckPerfMap},    {"jitdump", CheckJitDump},
    {"names", CheckName},          {"source-map", CheckSourceMap}};

}  // namespace

std::vector<std::string> FuzzTargets() {
  std::vector<std::string> targets = {"detection", "compression", "perf-data-with-files"};
  for (const PartTarget& part : kPartTargets) targets.emplace_back(part.name);
  for (const Format& format : BuiltInFormats().formats()) {
    if (format.can_read()) targets.push_back(format.name);
  }
  return targets;
}

absl::Status CheckInvariants(absl::string_view target, absl::string_view bytes, Checks checks) {
  for (const PartTarget& part : kPartTargets) {
    if (target == part.name) return part.check(bytes);
  }
  if (target == "perf-data-with-files") return CheckPerfDataWithFiles(bytes, checks);
  const bool detects = target == "detection" || target == "compression";
  return CheckReader(bytes, {.format = std::string(detects ? "" : target)}, checks);
}

absl::Status CheckWriters(const Profile& profile) {
  for (const Format* format : WritableFormats())
    RETURN_IF_ERROR(InFile("written as " + format->name, CheckWriter(profile, *format)));
  return absl::OkStatus();
}

}  // namespace profconv::test
