#include "converters/report/function_table.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "converters/model/units.h"
#include "converters/report/call_tree.h"

namespace profconv {
namespace {

// The names of frames that were made from labels. They are no functions.
absl::flat_hash_set<std::string> GroupNames(const Profile& profile) {
  absl::flat_hash_set<std::string> names;
  for (LocationId id = 1; id < profile.location_count(); ++id) {
    if ((profile.location(id).marks & ir::GROUP) != 0) names.insert(profile.FrameName(id));
  }
  return names;
}

}  // namespace

int64_t WholeOf(const Profile& profile, int type) {
  constexpr int64_t kMillion = 1'000'000;
  int64_t whole = 0;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample)
    whole += std::abs(profile.value(sample, type));
  // Excerpts of a report may add up to more than 100%. Their percentages stay those of the text.
  const bool excerpts =
      profile.type_unit(type) == kShareUnit && whole > kMillion && whole < 2 * kMillion;
  return excerpts ? kMillion : whole;
}

FunctionTable FunctionTable::Of(const Profile& profile) {
  const CallTree tree(profile);
  const int type = profile.default_type();
  const int self_column = profile.self_column_of(type);
  FunctionTable table{.whole = WholeOf(profile, self_column >= 0 ? self_column : type),
                      .has_self_column = self_column >= 0};
  std::vector<int64_t> weights = tree.SelfWeights(type);
  table.without_frames = weights[0];
  KeyedTree::Sums<int64_t> sums = tree.by_function().Sum(std::move(weights));
  if (table.has_self_column) sums.self = tree.by_function().Sum(tree.SelfWeights(self_column)).self;

  if (const int totals = profile.total_column_of(type); totals >= 0) {
    absl::c_transform(sums.total, tree.by_function().Sum(tree.SelfWeights(totals)).self,
                      sums.total.begin(),
                      [](int64_t found, int64_t stated) { return stated != 0 ? stated : found; });
  }
  absl::flat_hash_set<std::string> groups = GroupNames(profile);
  // A command often has the name of one of its functions.
  for (uint32_t node = 1; !groups.empty() && node < tree.size(); ++node) {
    if (tree.parent(node) != 0 && !tree.by_function().is_outermost(node))
      groups.erase(tree.name_of(node));
  }
  for (size_t i = 0; i < tree.names().size(); ++i) {
    FunctionWeight function{tree.names()[i], sums.self[i], sums.total[i]};
    // A pruned tree may show less of a function than its own row does.
    if (table.has_self_column && function.self > 0)
      function.total = std::max(function.total, function.self);
    if (function.name == kNotShown) {
      table.not_shown = std::move(function);
    } else if (function.self != 0 || (function.total != 0 && !groups.contains(function.name))) {
      table.functions.push_back(std::move(function));
    }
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
