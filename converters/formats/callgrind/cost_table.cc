#include "converters/formats/callgrind/cost_table.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "converters/formats/callgrind/own_files.h"
#include "converters/report/call_tree.h"

namespace profconv::callgrind {
namespace {

class CostSummer {
 public:
  CostSummer(const Profile& profile, absl::Span<const int> types)
      : profile_(profile),
        types_(types),
        function_of_(profile.location_count(), kNone),
        nodes_(profile.stack_count()) {}

  CostTable Run() && {
    FindSelfRows();
    FindCallRows();
    table_.costs.resize(table_.rows.size() * types_.size());
    for (size_t event = 0; event < types_.size(); ++event) AddCosts(event);
    std::stable_sort(
        table_.rows.begin(), table_.rows.end(),
        [](const CostTable::Row& a, const CostTable::Row& b) { return a.function < b.function; });
    return std::move(table_);
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  // A stack of the profile.
  struct Node {
    bool has_weight = false;  // Itself, or in one of its callees.
    uint32_t self_row = kNone;
    uint32_t call_row = kNone;  // Of the call to its leaf, unless that call is recursive.
  };

  uint32_t AddFunction(CostTable::Function function) {
    const auto [it, added] = function_ids_.try_emplace(
        {function.name, function.object, function.file}, table_.functions.size());
    if (added) table_.functions.push_back(std::move(function));
    return it->second;
  }

  // The function of a stack's leaf. That of the empty stack is [unknown].
  uint32_t FunctionOf(StackId stack) {
    const LocationId leaf = profile_.leaf(stack);
    uint32_t& id = function_of_[leaf];
    if (id != kNone) return id;
    const Function function = profile_.function(profile_.location(leaf).function);
    return id = AddFunction({leaf == 0 ? std::string(kUnknown) : profile_.FrameName(leaf),
                             profile_.BinaryOf(leaf), profile_.string(function.file),
                             std::max<int64_t>(function.start_line, 0)});
  }

  uint32_t AddRow(uint32_t function, int64_t line, std::optional<uint32_t> callee) {
    const auto [it, added] =
        row_ids_.try_emplace({function, line, callee.value_or(kNone)}, table_.rows.size());
    if (added) table_.rows.push_back({function, line, callee, it->second * types_.size()});
    return it->second;
  }

  // The row of the line at which a stack's leaf stands.
  uint32_t RowAt(StackId stack, std::optional<uint32_t> callee) {
    const int64_t line = profile_.location(profile_.leaf(stack)).line;
    return AddRow(FunctionOf(stack), std::max<int64_t>(line, 0), callee);
  }

  void FindSelfRows() {
    for (SampleId sample = 0; sample < profile_.sample_count(); ++sample) {
      const auto is_zero = [&](int type) { return profile_.value(sample, type) == 0; };
      const StackId stack = profile_.stack_of(sample);
      if (nodes_[stack].has_weight || std::all_of(types_.begin(), types_.end(), is_zero)) continue;
      nodes_[stack] = {.has_weight = true, .self_row = RowAt(stack, std::nullopt)};
    }
    for (StackId stack = nodes_.size() - 1; stack > 0; --stack)
      nodes_[profile_.parent(stack)].has_weight |= nodes_[stack].has_weight;
  }

  void FindCallRows() {
    // The functions are numbered first, since they are the keys of the tree.
    for (StackId stack = 1; stack < nodes_.size(); ++stack) {
      if (nodes_[stack].has_weight) FunctionOf(stack);
    }
    const uint32_t functions = table_.functions.size();
    const KeyedTree tree(profile_.data().stacks().parent(), functions + 1, [&](StackId stack) {
      return nodes_[stack].has_weight ? FunctionOf(stack) : functions;
    });
    std::vector<bool> is_called(functions);
    std::vector<StackId> roots;
    if (nodes_[0].self_row != kNone) roots.push_back(0);
    for (StackId stack = 1; stack < nodes_.size(); ++stack) {
      if (!nodes_[stack].has_weight) continue;
      const StackId caller = profile_.parent(stack);
      if (caller == 0) {
        roots.push_back(stack);
        continue;
      }
      is_called[FunctionOf(stack)] = true;
      const uint32_t row = RowAt(caller, FunctionOf(stack));
      if (tree.is_outermost(stack)) nodes_[stack].call_row = row;
    }
    for (const StackId stack : roots) {
      const uint32_t function = FunctionOf(stack);
      if (is_called[function])
        nodes_[stack].call_row = AddRow(AddFunction({std::string(kRootFunction)}), 0, function);
    }
  }

  void AddCosts(size_t event) {
    std::vector<int64_t> weights(nodes_.size());
    for (SampleId sample = 0; sample < profile_.sample_count(); ++sample)
      weights[profile_.stack_of(sample)] += profile_.value(sample, types_[event]);
    const auto add = [&](uint32_t row, int64_t weight) {
      if (row != kNone) table_.costs[row * types_.size() + event] += weight;
    };
    for (StackId stack = 0; stack < nodes_.size(); ++stack)
      add(nodes_[stack].self_row, weights[stack]);
    add(nodes_[0].call_row, weights[0]);
    // A parent comes before its children, so each weight is inclusive by the time it is used.
    for (StackId stack = nodes_.size() - 1; stack > 0; --stack) {
      add(nodes_[stack].call_row, weights[stack]);
      weights[profile_.parent(stack)] += weights[stack];
    }
  }

  const Profile& profile_;
  const absl::Span<const int> types_;
  CostTable table_;
  std::vector<uint32_t> function_of_;  // By location.
  std::vector<Node> nodes_;
  absl::flat_hash_map<std::tuple<std::string, absl::string_view, absl::string_view>, uint32_t>
      function_ids_;
  absl::flat_hash_map<std::tuple<uint32_t, int64_t, uint32_t>, uint32_t> row_ids_;
};

}  // namespace

CostTable SumCosts(const Profile& profile, absl::Span<const int> types) {
  return CostSummer(profile, types).Run();
}

}  // namespace profconv::callgrind
