// clang-format off
// Reads the maps that bpftrace prints, where a key is a stack.
//
//   @reads[
//       vfs_read+153
//       entry_SYSCALL_64_after_hwframe+99
//   ,
//       read+18
//       main+212
//   , cider]: 17
//
//   entry = "@" [name] "[" key {"," key} "]:" count
//   key   = text | newline {frame newline}
//   frame = [address] name "+" offset ["(" binary ")" | "@" file ":" line] | address
// clang-format on

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::bpftrace {
namespace {

struct Key {
  absl::string_view text;
  std::vector<Frame> frames;  // Leaf first.
};

// The views are of lines that have not been passed.
struct Entry {
  bool HasStack() const {
    return std::any_of(keys.begin(), keys.end(),
                       [](const Key& key) { return !key.frames.empty(); });
  }

  std::vector<Key> keys{1};
  std::optional<int64_t> count;
  bool closed = false;
  size_t lines = 0;
  std::vector<size_t> strays;  // Places of lines that are neither keys nor frames.
};

bool MayStart(absl::string_view line) { return line[0] == '@'; }

// "@name[", or the empty text if the line starts no entry.
absl::string_view MapOf(absl::string_view line) {
  line = TrimLeft(line);
  if (!absl::StartsWith(line, "@")) return {};
  size_t end = 1;
  while (end < line.size() && (IsLetter(line[end]) || IsDigit(line[end]) || line[end] == '_'))
    ++end;
  return line.substr(end, 1) == "[" ? line.substr(0, end + 1) : absl::string_view();
}

// Nothing for a line that has neither an offset nor the shape of an address.
std::optional<Frame> ParseFrame(absl::string_view text) {
  constexpr size_t kShortestAddress = 6;  // Without 0x. A shorter word, such as "add", is a name.
  Frame frame;
  absl::string_view rest = text;
  const absl::string_view word = TakeWord(rest);
  if (absl::StartsWith(word, "0x") || (word.size() >= kShortestAddress && IsHex(word))) {
    frame.address = ParseAddress(word).value_or(0);
    text = TrimLeft(rest);
  }
  if (absl::ConsumeSuffix(&text, " (inlined)")) frame.marks = ir::INLINED;
  if (const size_t open = text.rfind(" (");
      absl::EndsWith(text, ")") && open != text.npos && absl::StrContains("/[", text[open + 2])) {
    frame.binary = text.substr(open + 2, text.size() - open - 3);
    text = text.substr(0, open);
  }
  if (text.empty() || (absl::StartsWith(text, "0x") && frame.address != 0)) return frame;
  if (const size_t at = text.rfind('@');
      at != text.npos && ParseSourcePlace(text.substr(at + 1), frame))
    text = text.substr(0, at);
  if (absl::ConsumePrefix(&text, "[inlined] ")) frame.marks = ir::INLINED;
  const size_t plus = text.rfind('+');
  const bool has_offset = plus != text.npos && plus > 0 && IsDigits(text.substr(plus + 1));
  frame.name = has_offset ? text.substr(0, plus) : text;
  if (has_offset || frame.address != 0 || frame.marks != 0) return frame;
  return std::nullopt;
}

// Takes a line's keys, of which the first continues the entry's last key, and any count after them.
void AddKeys(absl::string_view text, Entry& entry) {
  const size_t close = text.rfind("]:");
  if (close != text.npos) {
    entry.closed = true;
    entry.count = ParseCount(TrimLeft(text.substr(close + 2)));
  }
  bool first = true;
  for (const absl::string_view key : absl::StrSplit(text.substr(0, close), ',')) {
    if (entry.keys.size() > kMaxLabels) return;  // That is enough for Read() to refuse it.
    if (!std::exchange(first, false)) entry.keys.emplace_back();
    if (!Trim(key).empty()) entry.keys.back().text = Trim(key);
  }
}

Entry PeekEntry(LineReader& lines) {
  Entry entry;
  const size_t indent = IndentOf(lines.Text());
  AddKeys(TrimLeft(lines.Text()).substr(MapOf(lines.Text()).size()), entry);
  constexpr size_t kMostLines = 2 * kMaxStackFrames;  // Room for keys and blank lines too.
  for (entry.lines = 1; !entry.closed && entry.lines < kMostLines; ++entry.lines) {
    const Line* line = lines.Peek(entry.lines);
    if (line == nullptr || !MapOf(line->text).empty() || IsBoundary(line->text)) break;
    const absl::string_view text = TrimLeft(line->text);
    if (text.empty()) continue;
    if (text[0] == ',' || absl::StartsWith(text, "]:")) {
      AddKeys(text, entry);
    } else if (const std::optional<Frame> frame = ParseFrame(text)) {
      entry.keys.back().frames.push_back(*frame);
    } else if (IndentOf(line->text) > indent) {
      entry.keys.back().frames.push_back({.name = text});
    } else {
      entry.strays.push_back(entry.lines);
    }
  }
  return entry;
}

// Whether the root of a stack is one of the ways into the Linux kernel.
bool IsKernelStack(const std::vector<Frame>& frames) {
  if (frames.back().address >> 63 != 0) return true;
  for (const absl::string_view entry :
       {"entry_SYS", "asm_", "ret_from_", "el0t_", "el0_", "secondary_startup", "common_startup",
        "system_call", "page_fault", "apic_timer_interrupt"}) {
    if (absl::StartsWith(frames.back().name, entry)) return true;
  }
  return false;
}

std::string Fingerprint(const Entry& entry) {
  std::string text;
  for (const Key& key : entry.keys) {
    absl::StrAppend(&text, key.text, ",");
    for (const Frame& frame : key.frames) absl::StrAppend(&text, frame.name, frame.address, ";");
  }
  return text;
}

class MapReader final : public SectionReader {
 public:
  explicit MapReader(const ReadContext& context)
      : diagnostics_(context.diagnostics), dump_(context) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    const Entry entry = PeekEntry(lines);
    const Line& line = *lines.Peek();
    if (entry.keys.size() > kMaxLabels) return TooManyLabelsError(line.number);
    if (map_.empty()) {
      map_ = std::string(MapOf(line.text));
      first_entry_ = Fingerprint(entry);
      dump_.builder().AddHeaderLine(absl::StripSuffix(map_, "["));
    } else {
      dump_.damage().SkipLines(gap);
    }
    for (const size_t stray : entry.strays) {
      diagnostics_.Report(Code::kSkippedLines, "skipped a line inside a stack",
                          lines.Peek(stray)->number, lines.Text(stray));
    }
    has_stack_ |= entry.HasStack();
    absl::Status status;
    if (entry.count.has_value()) {
      status = Add(entry, line.number);
    } else {
      dump_.Drop(line, entry.closed ? "its value is not a count" : "its stack is cut short");
    }
    lines.Advance(entry.lines);
    return status;
  }

  // bpftrace prints a map's entries together, the smallest first. So after a gap, a smaller count
  // or the first entry again means that the map is printed anew, perhaps with the old counts in it.
  bool Continues(LineReader& lines, const Gap& gap) override {
    if (MapOf(lines.Text()) != map_ || gap.has_boundary) return false;
    if (gap.empty()) return true;
    const Entry entry = PeekEntry(lines);
    return !entry.count.has_value() ||
           (*entry.count >= last_count_ && Fingerprint(entry) != first_entry_);
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    if (!has_stack_) return NoSamplesError(0, "the bpftrace map has no stacks");
    return std::move(dump_).Finish();
  }

 private:
  absl::Status Add(const Entry& entry, int64_t line) {
    std::vector<const std::vector<Frame>*> stacks;
    for (const Key& key : entry.keys) {
      if (!key.frames.empty()) stacks.push_back(&key.frames);
    }
    if (stacks.size() == 2 && IsKernelStack(*stacks[0]) != IsKernelStack(*stacks[1]))
      user_first_ = IsKernelStack(*stacks[1]);
    if (stacks.size() > 2) {
      diagnostics_.Report(Code::kGuessedStructure,
                          "a key has more than two stacks; each is read as called by the next",
                          line);
    }
    for (const std::vector<Frame>* stack : stacks) {
      if (user_first_) dump_.StartCallees();
      for (const Frame& frame : *stack) dump_.AddFrame(frame);
    }
    last_count_ = *entry.count;
    return dump_.Keep(line, LabelsOf(entry), last_count_);
  }

  // The text does not name the keys. The first that is no number is nearly always comm.
  LabelSetId LabelsOf(const Entry& entry) {
    std::vector<std::string> names(entry.keys.size());
    std::vector<TextLabel> labels;
    bool has_comm = false;
    for (size_t i = 0; i < entry.keys.size(); ++i) {
      const absl::string_view text = entry.keys[i].text;
      if (text.empty()) continue;
      const bool is_comm = !ParseDecimal(text).has_value() && !std::exchange(has_comm, true);
      names[i] = is_comm ? std::string(kCommLabel) : absl::StrCat("key", i + 1);
      labels.push_back({names[i], text});
    }
    return dump_.builder().InternTextLabels(labels);
  }

  Diagnostics& diagnostics_;
  StackDump dump_;
  std::string map_;
  std::string first_entry_;
  int64_t last_count_ = 0;
  bool has_stack_ = false;
  bool user_first_ = false;  // The keys are `ustack, kstack`.
};

// An entry whose stacks are all empty has one line, with an empty key.
Match Detect(LineReader& lines, const Gap& /*gap*/) {
  const absl::string_view line = lines.Text();
  if (MapOf(line).empty()) return Match::kNo;
  const bool opens_stack = line.back() == '[' || line.back() == ',';
  if (!opens_stack && !absl::StrContains(line, "]: ")) return Match::kNo;
  const Entry entry = PeekEntry(lines);
  if (entry.HasStack()) return entry.closed ? Match::kCertain : Match::kPossible;
  const bool has_empty_key = std::any_of(entry.keys.begin(), entry.keys.end(),
                                         [](const Key& key) { return key.text.empty(); });
  return has_empty_key && entry.count.has_value() ? Match::kLikely : Match::kNo;
}

}  // namespace
}  // namespace profconv::bpftrace

namespace profconv {

Format BpftraceFormat() {
  return {.name = "bpftrace",
          .description = "a map of bpftrace with stacks as keys",
          .reader = TextReader{.detect = bpftrace::Detect,
                               .open = OpenSectionWith<bpftrace::MapReader>,
                               .may_start = bpftrace::MayStart,
                               .streams = true,
                               .first_bytes = "@"}};
}

}  // namespace profconv
