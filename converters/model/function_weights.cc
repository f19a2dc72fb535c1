#include "converters/model/function_weights.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace profconv {
namespace {

int64_t WholeOf(const Profile& profile, int type) {
  constexpr int64_t kMillion = 1'000'000;
  int64_t whole = 0;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample)
    whole += std::abs(profile.value(sample, type));
  // Excerpts of a report may add up to more than 100%. Their percentages stay those of the text.
  const bool excerpts =
      profile.type_unit(type) == "ppm" && whole > kMillion && whole < 2 * kMillion;
  return excerpts ? kMillion : whole;
}

}  // namespace

std::vector<bool> FindOutermost(absl::Span<const uint32_t> parents, size_t key_count,
                                absl::FunctionRef<uint32_t(uint32_t node)> key_of) {
  std::vector<uint32_t> first_child(parents.size());
  std::vector<uint32_t> next_sibling(parents.size());
  for (uint32_t node = 1; node < parents.size(); ++node)
    next_sibling[node] = std::exchange(first_child[parents[node]], node);

  // The walk is depth first.
  std::vector<bool> outermost(parents.size());
  std::vector<bool> on_path(key_count);  // Whether the current node or a caller has each key.
  for (uint32_t node = first_child[0]; node != 0;) {
    const uint32_t key = key_of(node);
    outermost[node] = !on_path[key];
    on_path[key] = true;
    uint32_t next = first_child[node];
    for (; next == 0 && node != 0; node = parents[node]) {
      if (outermost[node]) on_path[key_of(node)] = false;
      next = next_sibling[node];
    }
    node = next;
  }
  return outermost;
}

WeightedNameTree::WeightedNameTree(const Profile& profile, int type)
    : tree_(profile, [&](LocationId id) { return profile.FrameName(id); }), self_(tree_.size()) {
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample)
    self_[tree_.node_of(profile.stack_of(sample))] += profile.value(sample, type);
  total_ = self_;
  for (uint32_t node = tree_.size() - 1; node > 0; --node)
    total_[tree_.parent(node)] += total_[node];
}

std::vector<int64_t> WeightedNameTree::TotalsByKey(
    size_t key_count, absl::FunctionRef<uint32_t(uint32_t node)> key_of) const {
  std::vector<uint32_t> parents(tree_.size());
  for (uint32_t node = 1; node < parents.size(); ++node) parents[node] = tree_.parent(node);
  const std::vector<bool> outermost = FindOutermost(parents, key_count, key_of);
  std::vector<int64_t> totals(key_count);
  for (uint32_t node = 1; node < parents.size(); ++node) {
    if (outermost[node]) totals[key_of(node)] += total_[node];
  }
  return totals;
}

std::vector<FunctionWeight> WeighFunctions(const Profile& profile, int type) {
  const WeightedNameTree weights(profile, type);
  const NameTree& tree = weights.tree();
  const std::vector<int64_t> totals =
      weights.TotalsByKey(tree.names().size(), [&](uint32_t node) { return tree.name(node); });
  std::vector<FunctionWeight> functions;
  functions.reserve(totals.size());
  for (size_t i = 0; i < totals.size(); ++i) functions.push_back({tree.names()[i], 0, totals[i]});
  for (uint32_t node = 1; node < tree.size(); ++node)
    functions[tree.name(node)].self += weights.self(node);
  return functions;
}

bool IsSelfColumn(absl::string_view type_name) {
  return type_name == "self" || absl::StartsWith(type_name, "self:");
}

int FindSelfColumn(const Profile& profile, int type) {
  const absl::string_view name = profile.type_name(type);
  if (IsSelfColumn(name)) return -1;
  int self = profile.FindType(absl::StrCat("self:", name));
  if (self < 0 && type == profile.default_type()) self = profile.FindType("self");
  const bool alike = self >= 0 && profile.type_unit(self) == profile.type_unit(type) &&
                     profile.type(self).decimals() == profile.type(type).decimals();
  return alike ? self : -1;
}

FunctionTable FunctionTable::Of(const Profile& profile) {
  const int type = profile.default_type();
  const int self_column = FindSelfColumn(profile, type);
  FunctionTable table{.whole = WholeOf(profile, self_column >= 0 ? self_column : type),
                      .has_self_column = self_column >= 0};
  std::vector<FunctionWeight> all = WeighFunctions(profile, type);
  if (table.has_self_column) {
    const std::vector<FunctionWeight> column = WeighFunctions(profile, self_column);
    for (size_t i = 0; i < all.size(); ++i) {
      all[i].self = column[i].self;
      // The pruned tree may show less of a function than its own row does.
      if (all[i].self > 0) all[i].total = std::max(all[i].total, all[i].self);
    }
  }
  for (FunctionWeight& function : all) {
    if (function.name == kNotShown) {
      table.not_shown = std::move(function);
    } else if (function.self != 0 || function.total != 0) {
      table.functions.push_back(std::move(function));
    }
  }
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    if (profile.stack_of(sample) == 0) table.without_frames += profile.value(sample, type);
  }
  return table;
}

std::vector<FunctionWeight> FunctionTable::Heaviest(int64_t FunctionWeight::*weight,
                                                    size_t count) const {
  const auto other =
      weight == &FunctionWeight::self ? &FunctionWeight::total : &FunctionWeight::self;
  const auto rank = [&](const FunctionWeight& function) {
    return std::tuple(-std::abs(function.*weight), -std::abs(function.*other),
                      absl::string_view(function.name));
  };
  std::vector<FunctionWeight> heaviest(std::min(count, functions.size()));
  std::partial_sort_copy(
      functions.begin(), functions.end(), heaviest.begin(), heaviest.end(),
      [&](const FunctionWeight& a, const FunctionWeight& b) { return rank(a) < rank(b); });
  return heaviest;
}

}  // namespace profconv
