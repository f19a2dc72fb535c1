#include "converters/formats/folded/writer.h"

#include <algorithm>
#include <atomic>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/formats/folded/grammar.h"
#include "converters/formats/folded/line_order.h"
#include "converters/formats/folded/survey.h"
#include "converters/model/name_tree.h"
#include "converters/text/repair/paste_repair.h"
#include "converters/text/words.h"

namespace profconv::folded {
namespace {

// The format has no escape for its separator. The usual tools write a colon in its place.
std::string AsFrame(absl::string_view name, Diagnostics& diagnostics) {
  std::string frame = EscapeForRecord(name);
  std::replace(frame.begin(), frame.end(), ';', ':');
  if (frame != name) {
    diagnostics.Report(Code::kChangedName,
                       "replaced a semicolon, markup or a control character in a name", 0, name);
  }
  return frame;
}

// The root frames that commands become.
struct Roots {
  std::vector<std::string> names;   // Sorted. The first is empty, for samples that have none.
  std::vector<uint32_t> of_labels;  // For each label set.
};

Roots FindRoots(const Profile& profile, const WriteContext& context) {
  std::vector<std::string> comms(profile.label_set_count());
  for (LabelSetId labels = 1; labels < comms.size(); ++labels) {
    comms[labels] = AsFrame(context.root_frames[labels], context.diagnostics);
  }
  Roots roots{.names = comms};
  std::sort(roots.names.begin(), roots.names.end());
  roots.names.erase(std::unique(roots.names.begin(), roots.names.end()), roots.names.end());
  for (const std::string& comm : comms) {
    roots.of_labels.push_back(std::lower_bound(roots.names.begin(), roots.names.end(), comm) -
                              roots.names.begin());
  }
  return roots;
}

// The text of a stack. From one line to the next, only the frames that differ are copied.
class StackText {
 public:
  explicit StackText(const NameTree& tree) : tree_(tree) {}

  // With a ";" before each frame. It stops at the first frame that is past the limit for a line.
  absl::string_view Of(uint32_t node) {
    // A parent has a lower number than its child, so the paths can be merged like sorted lists.
    while (node != path_.back().node) {
      if (node < path_.back().node) {
        path_.pop_back();
      } else {
        missing_.push_back(node);
        node = tree_.parent(node);
      }
    }
    text_.resize(path_.back().length);
    for (; !missing_.empty() && text_.size() <= kMaxLineBytes; missing_.pop_back()) {
      text_ += ';';
      text_ += tree_.names()[tree_.name(missing_.back())];
      path_.push_back({missing_.back(), text_.size()});
    }
    return text_;
  }

 private:
  struct Step {
    uint32_t node;
    size_t length;
  };

  const NameTree& tree_;
  std::vector<Step> path_{{0, 0}};
  std::vector<uint32_t> missing_;
  std::string text_;
};

struct Entry {
  uint64_t place;  // Equal for samples that share a line.
  uint32_t node;
  uint32_t root;
  int64_t before;
  int64_t weight;
};

std::vector<Entry> SortedEntries(const Profile& profile, const NameTree& tree, const Roots& roots) {
  const bool pairs = profile.is_comparison();
  const int type = pairs ? 1 : profile.default_type();
  std::vector<Entry> entries;
  entries.reserve(profile.sample_count());
  std::vector<bool> used(tree.size());
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    const uint32_t node = tree.node_of(profile.stack_of(sample));
    used[node] = true;
    entries.push_back({0, node, roots.of_labels[profile.labels_of(sample)],
                       pairs ? profile.value(sample, 0) : 0, profile.value(sample, type)});
  }
  const std::vector<uint32_t> order = OrderOfLines(tree, used);
  const std::vector<Ranks> ranks = RankNames(roots.names);
  for (Entry& entry : entries) {
    const Ranks& rank = ranks[entry.root];
    entry.place =
        uint64_t{entry.node == 0 ? rank.as_leaf : rank.as_caller} << 32 | order[entry.node];
  }
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return a.place < b.place; });
  return entries;
}

// Leaves one entry for each line that has a weight.
std::vector<Entry> Summed(std::vector<Entry> entries) {
  size_t lines = 0;
  for (size_t i = 0; i < entries.size();) {
    Entry line = entries[i];
    while (++i < entries.size() && entries[i].place == line.place) {
      line.before += entries[i].before;
      line.weight += entries[i].weight;
    }
    if (line.before != 0 || line.weight != 0) entries[lines++] = line;
  }
  entries.resize(lines);
  return entries;
}

bool EndsInNumber(absl::string_view name) {
  const absl::string_view word = LastWord(name);
  return word.size() < name.size() && ParseDecimal(absl::StripSuffix(word, ".")).has_value();
}

// Whether a reader would take a line with this stack for other text, or repair it.
bool IsMistakable(absl::string_view stack) {
  // A letter starts no quotation, comment or timestamp, but may start a prompt: "me@box:~$ ls".
  if (IsLetter(stack[0]) && !absl::StrContains(stack.substr(0, stack.find(';')), '@')) return false;
  const std::string line = absl::StrCat(stack, " 1");
  return StartsLikeDamage(line) || !ParseRow(line, 1).has_value();
}

// Whether several blanks stand before a stack's final number. That number would then pass for a
// column of weights, however far from it the real weight stands.
bool EndsInColumn(absl::string_view stack) {
  const std::optional<Row> row = ParseRow(stack, 1);
  return row.has_value() && row->padded;
}

// Writes lines so that they read back as they are meant. Any thread may call Append().
class LineWriter {
 public:
  LineWriter(const Profile& profile, const WriteContext& context)
      : profile_(profile),
        pairs_(profile.is_comparison()),
        decimals_(profile.type(pairs_ ? 1 : profile.default_type()).decimals()),
        tree_(profile,
              [&](LocationId id) { return AsFrame(profile.FrameName(id), context.diagnostics); }),
        roots_(FindRoots(profile, context)),
        lines_(Summed(SortedEntries(profile, tree_, roots_))),
        set_apart_(!pairs_ && LooksLikeComparison()),
        escaped_(lines_.size()) {}

  size_t size() const { return lines_.size(); }
  const NameTree& tree() const { return tree_; }

  void Append(size_t index, StackText& text, std::string& bytes) {
    if (too_long_) return;
    const Entry& line = lines_[index];
    const size_t start = bytes.size();
    if (!AppendStack(line, text, bytes)) {
      too_long_ = true;
      return;
    }
    const auto stack = [&] { return absl::string_view(bytes).substr(start); };
    if (IsMistakable(stack())) {
      escaped_[index] = 1;
      bytes.replace(start, bytes.npos,
                    absl::StrReplaceAll(EscapeFirstByte(stack()), {{"@", "\\x40"}}));
    }
    if (set_apart_ && EndsInColumn(stack())) {
      escaped_[index] = 1;
      const size_t blank = LastWord(stack()).data() - 1 - bytes.data();
      bytes.replace(blank, bytes.npos, EscapeFirstByte(bytes.substr(blank)));
    }
    bytes += set_apart_ && EndsInNumber(stack()) ? "  " : " ";
    if (pairs_) absl::StrAppend(&bytes, FormatValue(line.before, profile_.type(0).decimals()), " ");
    absl::StrAppend(&bytes, FormatValue(line.weight, decimals_), "\n");
  }

  // After the last line.
  absl::Status Finish(Diagnostics& diagnostics) const {
    if (too_long_)
      return InputError(
          absl::StrCat("a stack needs a line of more than ", kMaxLineBytes >> 20, " MiB"));
    if (const auto first = std::find(escaped_.begin(), escaped_.end(), 1);
        first != escaped_.end()) {
      diagnostics.Report(Code::kChangedName, "escaped a character in a line that would be misread",
                         0, FirstFrame(lines_[first - escaped_.begin()]),
                         std::count(first, escaped_.end(), 1));
    }
    return lines_.empty() ? AllZeroError(profile_) : absl::OkStatus();
  }

 private:
  // False if the stack is too long for a line.
  bool AppendStack(const Entry& line, StackText& text, std::string& bytes) const {
    absl::string_view frames = text.Of(line.node);
    if (frames.size() > kMaxLineBytes) return false;
    if (line.root == 0) frames = frames.empty() ? kUnknown : frames.substr(1);
    absl::StrAppend(&bytes, roots_.names[line.root], frames);
    return true;
  }

  // Whether the first lines would all end in two numbers, as those of a comparison do. A reader
  // does not count lines that may be prose.
  bool LooksLikeComparison() const {
    bool any = false;
    StackText text(tree_);
    for (const Entry& line : absl::MakeSpan(lines_).subspan(0, kSurveyLines)) {
      std::string stack;
      if (!AppendStack(line, text, stack) || (!EndsInNumber(stack) && IsStack(Trim(stack))))
        return false;
      any |= EndsInNumber(stack);
    }
    return any;
  }

  absl::string_view FirstFrame(const Entry& line) const {
    if (line.root != 0) return roots_.names[line.root];
    uint32_t node = line.node;
    while (tree_.parent(node) != 0) node = tree_.parent(node);
    return node != 0 ? tree_.names()[tree_.name(node)] : kUnknown;
  }

  const Profile& profile_;
  const bool pairs_;
  const uint32_t decimals_;
  const NameTree tree_;
  const Roots roots_;
  const std::vector<Entry> lines_;
  // Whether two blanks stand before a weight that follows a name's own final number.
  const bool set_apart_;
  std::vector<uint8_t> escaped_;  // For each line.
  std::atomic<bool> too_long_ = false;
};

}  // namespace

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  constexpr size_t kLinesInRun = 512;
  LineWriter lines(profile, context);
  out.WriteInParallel(
      lines.size(), kLinesInRun,
      [&lines, text = StackText(lines.tree())](size_t line, std::string& bytes) mutable {
        lines.Append(line, text, bytes);
      });
  return lines.Finish(context.diagnostics);
}

}  // namespace profconv::folded
