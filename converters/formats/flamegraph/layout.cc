#include "converters/formats/flamegraph/layout.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/model/name_tree.h"
#include "converters/model/preorder.h"
#include "converters/model/short_name.h"

namespace profconv::flamegraph {
namespace {

// A box is known by its name, a NUL and its kind.
std::string BoxKey(absl::string_view name, BoxKind kind) {
  return Printable(name) + '\0' + static_cast<char>(kind);
}

// Thousands of equal threads would use up all boxes. If there are so many, those that are too
// narrow to see share one root. Returns their names.
std::set<std::string> NarrowRoots(const std::map<std::string, double>& weights) {
  constexpr size_t kMostRoots = 1000;
  std::set<std::string> narrow;
  double all = 0;
  for (const auto& [name, weight] : weights) all += weight;
  for (const auto& [name, weight] : weights) {
    if (weights.size() > kMostRoots && weight < all / kMostRoots) narrow.insert(name);
  }
  return narrow;
}

// Those of the commands and of the frames from --group-by.
std::set<std::string> FindNarrowRoots(const Profile& profile,
                                      const std::vector<std::string>& commands) {
  std::vector<double> by_labels(profile.label_set_count());
  std::vector<double> by_stack(profile.stack_count());
  const int type = profile.default_type();
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    const double weight = std::abs(static_cast<double>(profile.value(sample, type)));
    by_labels[profile.labels_of(sample)] += weight;
    by_stack[profile.stack_of(sample)] += weight;
  }
  std::map<std::string, double> weights;
  for (LabelSetId id = 1; id < by_labels.size(); ++id) {
    if (!commands[id].empty()) weights[commands[id]] += by_labels[id];
  }
  for (StackId stack = by_stack.size() - 1; stack > 0; --stack) {
    by_stack[profile.parent(stack)] += by_stack[stack];
    if ((profile.location(profile.leaf(stack)).marks & ir::GROUP) != 0)
      weights[profile.FrameName(profile.leaf(stack))] += by_stack[stack];
  }
  return NarrowRoots(weights);
}

constexpr const char* kOtherRoots = "[others]";

std::string KeyOfFrame(const Profile& profile, LocationId id,
                       const std::set<std::string>& narrow_roots) {
  const std::string name = profile.FrameName(id);
  if ((profile.location(id).marks & ir::GROUP) != 0 && narrow_roots.contains(name))
    return BoxKey(kOtherRoots, BoxKind::kFunction);
  if (name == kNotShown) return BoxKey(name, BoxKind::kHiddenWeight);
  const bool kernel = (profile.location(id).marks & ir::KERNEL) != 0;
  return BoxKey(name, kernel ? BoxKind::kKernel : BoxKind::kFunction);
}

std::string ClippedName(absl::string_view name) {
  size_t size = std::min(name.size(), kMaxNameBytes);
  while (size < name.size() && (name[size] & 0xc0) == 0x80) --size;
  return absl::StrCat(name.substr(0, size), size < name.size() ? "…" : "");
}

using ChangesByName = absl::flat_hash_map<std::string, const FunctionChange*>;

ChangesByName IndexChanges(const Changes* changes) {
  ChangesByName index;
  if (changes == nullptr) return index;
  for (const FunctionChange& change : changes->functions) index[Printable(change.name)] = &change;
  return index;
}

Box BoxOfKey(absl::string_view key, const ChangesByName& changes) {
  const absl::string_view name = key.substr(0, key.size() - 2);
  Box box{.name = ClippedName(name), .kind = static_cast<BoxKind>(key.back())};
  if (box.kind == BoxKind::kCommand || box.kind == BoxKind::kAll) return box;
  if (const std::string shorter = ShortName(name); shorter != name)
    box.short_name = ClippedName(shorter);
  if (const auto found = changes.find(name); found != changes.end()) box.change = found->second;
  return box;
}

GraphKind KindOfGraph(const Profile& profile) {
  if (profile.is_comparison()) return GraphKind::kComparison;
  const int type = profile.default_type();
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    if (profile.value(sample, type) < 0) return GraphKind::kSigned;
  }
  return GraphKind::kPlain;
}

// Every frame of the profile under its command, before any is left out. Parents come first.
class FullTree {
 public:
  struct Node {
    uint32_t parent = 0;
    uint32_t key = 0;  // The keys of commands come before the keys of frames.
    uint32_t row = 0;
    uint64_t width = 0;
    Weight total;
    Weight self;
  };

  FullTree(const Profile& profile, const WriteContext& context, GraphKind kind)
      : profile_(profile),
        narrow_roots_(FindNarrowRoots(profile, context.root_frames)),
        names_(profile, [&](LocationId id) { return KeyOfFrame(profile, id, narrow_roots_); }) {
    const std::vector<std::vector<SampleId>> groups = GroupByCommand(context.root_frames);
    std::vector<uint32_t> node_of(names_.size());
    for (uint32_t command = 0; command < groups.size(); ++command) {
      if (!groups[command].empty()) AddCommand(command, groups[command], kind, node_of);
    }
    SumUp(kind);
  }

  const std::vector<Node>& nodes() const { return nodes_; }
  absl::string_view key(uint32_t key) const {
    return key < commands_.size() ? commands_[key] : names_.names()[key - commands_.size()];
  }

 private:
  // The first group is for samples with no command.
  std::vector<std::vector<SampleId>> GroupByCommand(const std::vector<std::string>& root_frames) {
    std::map<std::string, std::vector<LabelSetId>> sets;
    for (LabelSetId id = 0; id < profile_.label_set_count(); ++id)
      sets[narrow_roots_.contains(root_frames[id]) ? kOtherRoots : root_frames[id]].push_back(id);
    std::vector<uint32_t> command_of(profile_.label_set_count());
    for (const auto& [comm, ids] : sets) {
      for (const LabelSetId id : ids) command_of[id] = commands_.size();
      commands_.push_back(comm.empty() ? BoxKey("all", BoxKind::kAll)
                                       : BoxKey(comm, BoxKind::kCommand));
    }
    std::vector<std::vector<SampleId>> groups(commands_.size());
    for (SampleId sample = 0; sample < profile_.sample_count(); ++sample)
      groups[command_of[profile_.labels_of(sample)]].push_back(sample);
    return groups;
  }

  // `node_of` is shared by all commands. An entry below this command's first node is stale.
  void AddCommand(uint32_t command, const std::vector<SampleId>& samples, GraphKind kind,
                  std::vector<uint32_t>& node_of) {
    const uint32_t first = nodes_.size();
    const int type = kind == GraphKind::kComparison ? 1 : profile_.default_type();
    node_of[0] = command == 0 ? 0 : AddNode(0, command);
    std::vector<uint32_t> missing;
    for (const SampleId sample : samples) {
      uint32_t at = names_.node_of(profile_.stack_of(sample));
      for (; at != 0 && node_of[at] < first; at = names_.parent(at)) missing.push_back(at);
      uint32_t node = node_of[at];
      for (; !missing.empty(); missing.pop_back()) {
        node = node_of[missing.back()] =
            AddNode(node, commands_.size() + names_.name(missing.back()));
      }
      nodes_[node].self += {kind == GraphKind::kComparison ? profile_.value(sample, 0) : 0,
                            profile_.value(sample, type)};
    }
  }

  uint32_t AddNode(uint32_t parent, uint32_t key) {
    nodes_.push_back({.parent = parent, .key = key, .row = nodes_[parent].row + 1});
    return nodes_.size() - 1;
  }

  void SumUp(GraphKind kind) {
    for (uint32_t id = nodes_.size(); id-- > 0;) {
      Node& node = nodes_[id];
      if (kind == GraphKind::kSigned && node.self.after < 0) node.self = {-node.self.after, 0};
      node.total += node.self;
      node.width += std::max(std::abs(node.self.before), std::abs(node.self.after));
      if (id == 0) break;
      nodes_[node.parent].total += node.total;
      nodes_[node.parent].width += node.width;
    }
  }

  const Profile& profile_;
  const std::set<std::string> narrow_roots_;
  const NameTree names_;
  std::vector<std::string> commands_;
  std::vector<Node> nodes_{1};
};

// The widest nodes, in the tree's order. Of equally wide nodes the lower wins, so that a chosen
// node's parent is chosen too.
std::vector<uint32_t> ChooseNodes(const std::vector<FullTree::Node>& nodes) {
  std::vector<uint32_t> chosen{0};
  for (uint32_t id = 1; id < nodes.size(); ++id) {
    const FullTree::Node& node = nodes[id];
    if (node.width > 0 && node.row < kMaxRows) chosen.push_back(id);
  }
  if (chosen.size() <= kMaxBoxes) return chosen;
  const auto matters_more = [&](uint32_t a, uint32_t b) {
    return std::pair(nodes[a].width, nodes[b].row) > std::pair(nodes[b].width, nodes[a].row);
  };
  std::nth_element(chosen.begin(), chosen.begin() + kMaxBoxes, chosen.end(), matters_more);
  // Nodes that tie with the first node left out go too, or the order of the tables would decide.
  const uint32_t first_out = chosen[kMaxBoxes];
  std::erase_if(chosen, [&](uint32_t id) { return !matters_more(id, first_out); });
  std::sort(chosen.begin(), chosen.end());
  return chosen;
}

}  // namespace

Layout LayOut(const Profile& profile, const WriteContext& context) {
  Layout layout{.kind = KindOfGraph(profile)};
  const FullTree tree(profile, context, layout.kind);
  const std::vector<FullTree::Node>& nodes = tree.nodes();
  if (nodes[0].width == 0) return layout;
  const std::vector<uint32_t> chosen = ChooseNodes(nodes);
  const auto has_width = [](const FullTree::Node& node) { return node.width > 0; };
  layout.left_out = std::count_if(nodes.begin(), nodes.end(), has_width) - chosen.size();

  std::vector<uint32_t> parents(chosen.size());
  for (size_t i = 1; i < chosen.size(); ++i) {
    parents[i] =
        std::lower_bound(chosen.begin(), chosen.end(), nodes[chosen[i]].parent) - chosen.begin();
  }
  const ChangesByName changes = IndexChanges(profile.changes());
  std::vector<uint64_t> next_start(chosen.size());  // For the next child of each.
  const auto rank_of = [&](uint32_t i) { return nodes[chosen[i]].key; };
  for (const uint32_t i : Inverted(PreorderPlaces(parents, rank_of))) {
    const FullTree::Node& node = nodes[chosen[i]];
    Box& box = layout.boxes.emplace_back(BoxOfKey(tree.key(node.key), changes));
    box.row = node.row;
    box.start = next_start[i] = next_start[parents[i]];
    box.width = node.width;
    box.total = node.total;
    box.self = node.self;
    if (i != 0) next_start[parents[i]] += node.width;
    layout.rows = std::max(layout.rows, node.row + 1);
  }
  return layout;
}

}  // namespace profconv::flamegraph
