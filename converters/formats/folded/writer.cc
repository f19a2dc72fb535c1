#include "converters/formats/folded/writer.h"

#include <algorithm>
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

bool EndsInNumber(absl::string_view name) {
  const absl::string_view word = LastWord(name);
  return word.size() < name.size() && ParseDecimal(absl::StripSuffix(word, ".")).has_value();
}

// Writes lines so that they read back as they are meant.
class LineWriter {
 public:
  // With `set_apart`, two blanks stand before a weight that follows a name's own final number.
  LineWriter(Output& out, Diagnostics& diagnostics, bool set_apart)
      : out_(out), diagnostics_(diagnostics), set_apart_(set_apart) {}

  // Writes all of a line but its weights. `root` and `frames` together are the stack.
  void WriteStack(absl::string_view root, absl::string_view frames) {
    const absl::string_view start = root.empty() ? frames : root;
    // A letter starts no quotation, comment or timestamp, but may start a prompt: "me@box:~$ ls".
    const bool is_plain =
        IsLetter(start[0]) && !absl::StrContains(start.substr(0, start.find(';')), '@');
    if (is_plain || !IsMistakable(absl::StrCat(root, frames))) {
      out_.Write(root, frames);
    } else {
      diagnostics_.Report(Code::kChangedName,
                          "escaped the start of a line that looks like other text", 0,
                          start.substr(0, start.find(';')));
      out_.Write(
          absl::StrReplaceAll(EscapeFirstByte(absl::StrCat(root, frames)), {{"@", "\\x40"}}));
    }
    out_.Write(set_apart_ && EndsInNumber(frames.empty() ? root : frames) ? "  " : " ");
  }

 private:
  static bool IsMistakable(const std::string& stack) {
    return StartsLikeDamage(stack + " 1") || !ParseRow(stack + " 1", 1).has_value();
  }

  Output& out_;
  Diagnostics& diagnostics_;
  const bool set_apart_;
};

// Whether the first lines would all end in two numbers, as those of a comparison do.
bool LooksLikeComparison(const std::vector<Entry>& entries, const NameTree& tree,
                         const Roots& roots) {
  size_t lines = 0;
  bool any = false;
  for (size_t i = 0; i < entries.size() && lines < kSurveyLines; ++i) {
    const Entry& entry = entries[i];
    if (entry.weight == 0 || (i > 0 && entry.place == entries[i - 1].place)) continue;
    ++lines;
    const std::string& leaf =
        entry.node != 0 ? tree.names()[tree.name(entry.node)] : roots.names[entry.root];
    const bool has_calls = entry.node != 0 && (entry.root != 0 || tree.parent(entry.node) != 0);
    if (!EndsInNumber(leaf) && (has_calls || IsSymbolLike(leaf))) return false;
    any |= EndsInNumber(leaf);
  }
  return any;
}

}  // namespace

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  const bool pairs = profile.is_comparison();
  const uint32_t decimals = profile.type(pairs ? 1 : profile.default_type()).decimals();
  const NameTree tree(
      profile, [&](LocationId id) { return AsFrame(profile.FrameName(id), context.diagnostics); });
  const Roots roots = FindRoots(profile, context);
  const std::vector<Entry> entries = SortedEntries(profile, tree, roots);

  StackText text(tree);
  LineWriter lines(out, context.diagnostics, !pairs && LooksLikeComparison(entries, tree, roots));
  bool wrote = false;
  for (size_t i = 0; i < entries.size() && out.ok();) {
    Entry line = entries[i];
    while (++i < entries.size() && entries[i].place == line.place) {
      line.before += entries[i].before;
      line.weight += entries[i].weight;
    }
    if (line.before == 0 && line.weight == 0) continue;
    absl::string_view frames = text.Of(line.node);
    if (frames.size() > kMaxLineBytes)
      return InputError(
          absl::StrCat("a stack needs a line of more than ", kMaxLineBytes >> 20, " MiB"));
    if (line.root == 0) frames = frames.empty() ? kUnknown : frames.substr(1);
    lines.WriteStack(roots.names[line.root], frames);
    if (pairs) out.Write(FormatValue(line.before, profile.type(0).decimals()), " ");
    out.Write(FormatValue(line.weight, decimals), "\n");
    wrote = true;
  }
  return wrote || !out.ok() ? absl::OkStatus() : AllZeroError(profile);
}

}  // namespace profconv::folded
