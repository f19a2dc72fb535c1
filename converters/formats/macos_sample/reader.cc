// clang-format off
// Reads the report of macOS's `sample`, which Activity Monitor's "Sample Process" also writes.
//
//   Analysis of sampling Cider (pid 812) every 1 millisecond
//   Call graph:
//       90 Thread_4417: press   DispatchQueue_1: com.apple.main-thread  (serial)
//       + 90 main  (in Cider) + 120  [0x102a13f10]  main.m:14
//       +   60 -[Press squeeze:]  (in Cider) + 28,44,...  [0x102a1501c,0x102a1502c,...]
//       +   20 ???  (in Cider)  load address 0x102a10000 + 0x5110  [0x102a15110]
//
//   report = [title {header}] ["Call graph:"] {thread {frame}} blank {table}
//   thread = count "Thread_" id [":" name] ["DispatchQueue_" number ":" queue]
//   frame  = {"+" | "!" | ":" | "|"} count name "(in" binary ")" ... "[" addresses "]" [file ":" line]
//
// Counts are inclusive, and each level moves the count two columns to the right.
// clang-format on

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/lines/wrapped_lines.h"
#include "converters/common/stacks/inclusive_tree.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::macos_sample {
namespace {

constexpr absl::string_view kTitle = "Analysis of sampling ";
constexpr absl::string_view kGraph = "Call graph:";
constexpr absl::string_view kTopOfStack = "Sort by top of stack";
constexpr size_t kMaxHeaderLines = 64;  // macOS 14 prints about 20.
constexpr size_t kColumnsPerLevel = 2;

struct Row {
  bool IsThread() const { return absl::StartsWith(text, "Thread_"); }

  size_t column = 0;
  int64_t count = 0;
  absl::string_view text;
};

std::optional<Row> ParseRow(absl::string_view line) {
  const size_t column = line.find_first_not_of(" \t+!:|");
  if (column == line.npos) return std::nullopt;
  absl::string_view text = line.substr(column);
  const std::optional<int64_t> count = ParseCount(TakeWord(text));
  if (!count.has_value() || text.empty()) return std::nullopt;
  size_t width = 0;
  for (const char c : line.substr(0, column)) width = NextColumn(width, c);
  return Row{width, *count, TrimLeft(text)};
}

bool IsThreadRow(absl::string_view line) {
  const std::optional<Row> row = ParseRow(line);
  return row.has_value() && row->IsThread();
}

Frame ParseFrame(absl::string_view text) {
  const size_t in = text.find(" (in ");
  Frame frame{.name = TrimRight(text.substr(0, std::min(in, text.rfind(" [0x"))))};
  if (frame.name == "???") frame.name = {};
  if (const size_t open = text.rfind(" [0x"); open != text.npos) {
    const absl::string_view rest = text.substr(open + 2);
    frame.address = ParseAddress(rest.substr(0, rest.find_first_of(",]"))).value_or(0);
    if (const size_t close = rest.find("] "); close != rest.npos)
      ParseSourcePlace(TrimLeft(rest.substr(close + 1)), frame);
    text = text.substr(0, open);
  }
  if (in != text.npos && in + 5 < text.size())
    frame.binary = text.substr(in + 5, text.rfind(')') - in - 5);
  return frame;
}

bool StartsTable(absl::string_view line) {
  line = TrimLeft(line);
  return absl::StartsWith(line, "Total number in stack") || absl::StartsWith(line, kTopOfStack) ||
         line == "Binary Images:";
}

// How far it is from the title to "Call graph:".
std::optional<size_t> FindGraph(LineReader& lines) {
  for (size_t ahead = 0; ahead < kMaxHeaderLines; ++ahead) {
    if (TrimLeft(lines.Text(ahead)) == kGraph) return ahead;
  }
  return std::nullopt;
}

LineRole RoleOf(absl::string_view line) {
  if (StartsTable(line) || IsBoundary(line) || absl::StartsWith(TrimLeft(line), kTitle) ||
      TrimLeft(line) == kGraph)
    return LineRole::kEnds;
  return ParseRow(line).has_value() ? LineRole::kResumes : LineRole::kStray;
}

// Mail wraps a row somewhere before its last bracket or its source position.
bool CompletesRow(absl::string_view so_far, absl::string_view next) {
  if (const std::optional<Row> row = ParseRow(next); row && !absl::StartsWith(row->text, "[0x"))
    return false;
  if (absl::EndsWith(so_far, "]")) return absl::StrContains(next, ':') && FirstWord(next) == next;
  return !absl::StrContains(so_far, " [0x") && !IsThreadRow(so_far) &&
         RoleOf(next) != LineRole::kEnds;
}

class SampleReader final : public SectionReader {
 public:
  explicit SampleReader(const ReadContext& context)
      : context_(context), damage_(context.diagnostics), builder_(context.NewBuilder()) {
    columns_.push_back({builder_.AddSampleType("samples", "count")});
  }

  absl::Status Read(LineReader& lines, const Gap& /*gap*/) override {
    if (StartsTable(lines.Text())) {
      ReadTable(lines);
      return absl::OkStatus();
    }
    if (!ParseRow(lines.Text()).has_value()) ReadHeader(lines);
    while (const std::optional<size_t> ahead = FindRow(lines)) {
      if (*ahead > 0 && !lines.Text().empty()) MarkPathIncomplete();
      SkipStrayLines(lines, *ahead, "the call graph", context_.diagnostics);
      ReadRow(lines);
    }
    ClosePathTo(0, /*by_sibling=*/false);
    if (lines.Peek() == nullptr ||
        !(lines.Text().empty() || StartsTable(lines.Text()) || IsBoundary(lines.Text()))) {
      context_.diagnostics.Report(Code::kGuessedStructure,
                                  "no blank line ends the call graph; if it is cut short, its last "
                                  "frames have their missing callees' samples as their own",
                                  lines.last_number());
    }
    return absl::OkStatus();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    return !gap.has_boundary && StartsTable(lines.Text());
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    RETURN_IF_ERROR(damage_.Check(rows_));
    if (rows_ == 0) {
      for (const auto& [name, row] : top_of_stack_)
        tree_.Add({.frame = builder_.InternFrame({.name = name}),
                   .weight = std::llround(std::min(row.value, 1e18)),
                   .line = row.line});
    }
    RETURN_IF_ERROR(tree_.AddSamples(InclusiveTree::Order::kCallerFirst, columns_, builder_,
                                     context_.diagnostics));
    ClaimTopOfStack();
    return std::move(builder_).Finish();
  }

 private:
  struct OpenRow {
    InclusiveTree::NodeId id = 0;
    size_t column = 0;
    bool is_thread = false;
    bool awaits_sibling = false;
  };

  void ReadHeader(LineReader& lines) {
    for (size_t count = *FindGraph(lines); count > 0; --count, lines.Advance()) {
      absl::string_view line = TrimLeft(lines.Text());
      if (absl::StrContains(line, ':') || absl::StartsWith(line, kTitle)) {
        builder_.AddHeaderLine(line);
      } else if (!line.empty() && line != "----") {
        context_.diagnostics.Report(Code::kOtherText, "passed over a line in the header",
                                    lines.Peek()->number, line);
      }
      if (absl::ConsumePrefix(&line, kTitle)) ReadTitle(line);
    }
    lines.Advance();
  }

  // "Cider (pid 812) every 10 milliseconds"
  void ReadTitle(absl::string_view text) {
    constexpr int64_t kMillisecond = 1'000'000;
    const size_t pid = text.rfind(" (pid ");
    process_ = std::string(text.substr(0, pid));
    if (pid != text.npos)
      pid_ = std::string(absl::StripSuffix(FirstWord(text.substr(pid + 6)), ")"));
    const bool in_milliseconds = absl::StartsWith(TakeLastWord(text), "millisecond");
    const int64_t interval = ParseCount(LastWord(text)).value_or(0);
    if (!in_milliseconds || interval == 0 || interval > kBillion || columns_.size() > 1) return;
    columns_.push_back({builder_.AddSampleType("wall", "nanoseconds"), interval * kMillisecond});
    builder_.SetPeriod("wall", "nanoseconds", interval * kMillisecond);
  }

  // After a blank line, only a row that could be nothing else resumes the graph.
  static std::optional<size_t> FindRow(LineReader& lines) {
    bool first = true;
    return FindResumption(lines, 0, [&](absl::string_view line) {
      const LineRole role = RoleOf(line);
      const bool sure =
          std::exchange(first, false) || absl::StrContains(line, " (in ") || IsThreadRow(line);
      return role == LineRole::kResumes && !sure ? LineRole::kStray : role;
    });
  }

  void ReadRow(LineReader& lines) {
    const Line& line = *lines.Peek();
    const JoinedLines joined = JoinWrapped(lines, 0, CompletesRow);
    const Row row = *ParseRow(joined.text);
    InclusiveTree::Node node{.weight = row.count, .line = line.number};
    if (row.IsThread()) {
      ClosePathTo(0, /*by_sibling=*/false);
      node.labels = LabelsOf(row.text);
      path_.push_back({tree_.Add(node), row.column, /*is_thread=*/true});
    } else if (const absl::string_view fault = FaultOf(row, line); !fault.empty()) {
      damage_.SkipRecord(line, fault);
      MarkPathIncomplete();
    } else {
      NoteBars(joined.text, row);
      ClosePathTo(row.column, /*by_sibling=*/true);
      node.parent = path_.empty() ? InclusiveTree::kTop : path_.back().id;
      if (path_.empty() || row.column > path_.back().column + kColumnsPerLevel) {
        context_.diagnostics.Report(Code::kHiddenWeight,
                                    "frames that the text leaves out are [not shown]", line.number);
        node.frame = builder_.InternFrame({.name = kNotShown});
        node.parent = tree_.Add(node);
      }
      node.frame = InternNamedOrAddress(builder_, ParseFrame(row.text));
      path_.push_back({tree_.Add(node), row.column});
      ++rows_;
    }
    lines.Advance(joined.count);
  }

  absl::string_view FaultOf(const Row& row, const Line& line) const {
    if (line.unterminated && !absl::StrContains(row.text, ']')) return "it is cut short";
    // `sample` puts two blanks before "(in". A web page makes one of them, and of the indentation.
    if (absl::StrContains(line.text, " (in ") && !absl::StrContains(line.text, "  ") &&
        !absl::StartsWith(line.text, "\t"))
      return "a paste has lost its indentation";
    if (!path_.empty() && ((row.column + path_[0].column) % kColumnsPerLevel != 0 ||
                           (path_[0].is_thread && row.column <= path_[0].column)))
      return "its indentation puts it under no row of the call graph";
    return {};
  }

  // A bar below a row promises that a sibling of that row follows.
  void NoteBars(absl::string_view line, const Row& row) {
    for (OpenRow& open : path_) {
      if (open.column < std::min(row.column, line.size()))
        open.awaits_sibling = absl::StrContains("!:|", line[open.column]) ||
                              (line[open.column] == '+' && &open != path_.data());
    }
  }

  // Closes the rows from `column` on. If a promised sibling has not come, their caller lacks
  // callees.
  void ClosePathTo(size_t column, bool by_sibling) {
    while (!path_.empty() && path_.back().column >= column) {
      const OpenRow closed = path_.back();
      path_.pop_back();
      if (closed.awaits_sibling && !(by_sibling && closed.column == column)) MarkPathIncomplete();
    }
  }

  void MarkPathIncomplete() {
    if (!path_.empty()) tree_.MarkIncomplete(path_.back().id);
  }

  LabelSetId LabelsOf(absl::string_view text) {
    absl::string_view queue;
    if (const size_t at = text.find(" DispatchQueue_"); at != text.npos) {
      queue = TrimLeft(text.substr(at));
      TakeWord(queue);
      queue = Trim(queue.substr(0, queue.rfind(" (")));
      text = text.substr(0, at);
    }
    const absl::string_view tid = absl::StripSuffix(TakeWord(text), ":").substr(7);
    return builder_.InternTextLabels({{kCommLabel, Trim(text).empty() ? process_ : Trim(text)},
                                      {kPidLabel, pid_},
                                      {kTidLabel, tid},
                                      {"queue", queue}});
  }

  // The tables repeat the graph. One of them gives each function's own samples.
  void ReadTable(LineReader& lines) {
    const bool gives_self = absl::StartsWith(TrimLeft(lines.Text()), kTopOfStack);
    for (lines.Advance();
         absl::StrContains(lines.Text(), " (in ") ||
         absl::StartsWith(FirstWord(lines.Text()), "0x") || absl::StrContains(lines.Text(), "???");
         lines.Advance()) {
      absl::string_view text = TrimLeft(lines.Text());
      const std::optional<int64_t> count = ParseCount(TakeLastWord(text));
      const absl::string_view name = ParseFrame(text).name;
      if (!gives_self || !count.has_value() || name.empty()) continue;
      Claim& claim = top_of_stack_[std::string(name)];
      claim.value += static_cast<double>(*count);
      claim.line = lines.Peek()->number;
    }
  }

  void ClaimTopOfStack() {
    constexpr double kUnlisted =
        4;  // The table omits a namesake in another binary below 5 samples.
    for (const auto& [name, row] : top_of_stack_) {
      context_.claims.push_back({.of = Claim::Of::kSelf,
                                 .function = name,
                                 .type = "samples",
                                 .value = row.value + kUnlisted / 2,
                                 .tolerance = kUnlisted / 2,
                                 .source = "the table by top of stack",
                                 .line = row.line});
    }
  }

  const ReadContext& context_;
  DamageLog damage_;
  ProfileBuilder builder_;
  InclusiveTree tree_;
  std::vector<InclusiveTree::Column> columns_;
  std::vector<OpenRow> path_;  // From the thread to the last row.

  int64_t rows_ = 0;
  std::string process_;
  std::string pid_;
  std::map<std::string, Claim> top_of_stack_;
};

bool MayStart(absl::string_view line) {
  if (line[0] == '+' || IsDigit(line[0]))
    return absl::StrContains(line, " (in ") || TakeShape(line, "* Thread_");
  return line == kGraph || absl::StartsWith(line, kTitle) || absl::StartsWith(line, kTopOfStack);
}

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  if (StartsTable(lines.Text()))
    return absl::StrContains(lines.Text(1), " (in ") ? Match::kCertain : Match::kNo;
  if (const std::optional<Row> row = ParseRow(lines.Text()); row.has_value() && !row->IsThread()) {
    // An excerpt from the depth of a thread.
    const std::optional<Row> next = ParseRow(lines.Text(1));
    return next.has_value() && absl::StrContains(next->text, "  (in ") &&
                   next->column > row->column && next->count <= row->count
               ? Match::kLikely
               : Match::kNo;
  }
  if (IsThreadRow(lines.Text()))
    return ParseRow(lines.Text(1)).has_value() && absl::StrContains(lines.Text(1), " (in ")
               ? Match::kCertain
               : Match::kNo;
  const std::optional<size_t> graph = FindGraph(lines);
  if (!graph.has_value()) return Match::kNo;
  const std::optional<size_t> first = FindResumption(lines, *graph + 1, RoleOf);
  return first.has_value() &&
                 (IsThreadRow(lines.Text(*first)) || absl::StrContains(lines.Text(*first), " (in "))
             ? Match::kCertain
             : Match::kNo;
}

}  // namespace
}  // namespace profconv::macos_sample

namespace profconv {

Format MacosSampleFormat() {
  return {.name = "macos-sample",
          .description = "the report of macOS's sample",
          .reader = TextReader{.detect = macos_sample::Detect,
                               .open = OpenSectionWith<macos_sample::SampleReader>,
                               .may_start = macos_sample::MayStart,
                               .first_bytes = "+CAS0123456789"}};
}

}  // namespace profconv
