#include "converters/report/groups.h"

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converters/model/name_tree.h"
#include "converters/report/call_tree.h"

namespace profconv {
namespace {

bool IsGroup(const Profile& profile, LocationId frame) {
  return (profile.location(frame).marks & ir::GROUP) != 0;
}

std::string NameOfGroup(const Profile& profile, StackId stack,
                        const std::set<std::string>& commands) {
  std::vector<std::string> parts;
  for (; stack != 0; stack = profile.parent(stack))
    parts.insert(parts.begin(), profile.FrameName(profile.leaf(stack)));
  if (parts.empty()) return "[no such label]";
  const bool is_thread = IsThreadId(parts.back().substr(0, parts.back().find('=')));
  const bool adds_command = is_thread && commands.size() == 1 && !commands.begin()->empty() &&
                            !absl::c_linear_search(parts, *commands.begin());
  return absl::StrCat(absl::StrJoin(parts, ", "),
                      adds_command ? " (" + *commands.begin() + ")" : "");
}

}  // namespace

std::vector<Group> GroupsOf(const Profile& profile) {
  if (absl::c_none_of(profile.data().locations().marks(),
                      [](uint32_t marks) { return (marks & ir::GROUP) != 0; }))
    return {};
  // A group goes by the stack of its frames. Key 0 stands for those frames.
  const NameTree names(profile, [&](LocationId id) { return profile.FrameName(id); });
  std::vector<StackId> group_of(profile.stack_count());
  std::vector<std::pair<StackId, uint32_t>> pairs(1);
  std::vector<uint32_t> keys(profile.stack_count());
  absl::flat_hash_map<std::pair<StackId, uint32_t>, uint32_t> key_of_pair;
  for (StackId stack = 1; stack < keys.size(); ++stack) {
    group_of[stack] =
        IsGroup(profile, profile.leaf(stack)) ? stack : group_of[profile.parent(stack)];
    if (group_of[stack] == stack) continue;
    const auto [key, added] =
        key_of_pair.try_emplace({group_of[stack], names.name(names.node_of(stack))}, pairs.size());
    if (added) pairs.push_back(key->first);
    keys[stack] = key->second;
  }

  std::map<StackId, Group> groups;
  std::set<std::pair<StackId, LabelSetId>> labels;
  std::vector<int64_t> weights(profile.stack_count());
  const int type = profile.default_type();
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    const StackId stack = profile.stack_of(sample);
    weights[stack] += profile.value(sample, type);
    groups[group_of[stack]].total += profile.value(sample, type);
    labels.emplace(group_of[stack], profile.labels_of(sample));
  }
  const KeyedTree tree(profile.data().stacks().parent(), pairs.size(),
                       [&](StackId stack) { return keys[stack]; });
  const KeyedTree::Sums<int64_t> sums = tree.Sum(std::move(weights));
  for (size_t key = 1; key < pairs.size(); ++key)
    groups[pairs[key].first].functions.functions.push_back(
        {names.names()[pairs[key].second], sums.self[key], sums.total[key]});

  std::vector<Group> ranked;
  for (auto& [stack, group] : groups) {
    std::set<std::string> commands;
    for (auto entry = labels.lower_bound({stack, 0});
         entry != labels.end() && entry->first == stack; ++entry)
      commands.insert(profile.LabelText(entry->second, kCommLabel));
    group.name = NameOfGroup(profile, stack, commands);
    if (group.total != 0) ranked.push_back(std::move(group));
  }
  absl::c_sort(ranked, [](const Group& a, const Group& b) {
    return std::abs(a.total) != std::abs(b.total) ? std::abs(a.total) > std::abs(b.total)
                                                  : a.name < b.name;
  });
  return ranked;
}

}  // namespace profconv
