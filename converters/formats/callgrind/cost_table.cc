#include "converters/formats/callgrind/cost_table.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "converters/formats/callgrind/own_files.h"
#include "converters/model/preorder.h"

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
    bool has_weight = false;  // In itself or in a stack that it is the start of.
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
    const std::vector<uint32_t> order = Inverted(
        PreorderPlaces(profile_.data().stacks().parent(), [](uint32_t stack) { return stack; }));
    std::vector<StackId> path;
    std::vector<uint32_t> times_on_path;  // By function.
    std::vector<bool> is_called;          // By function.
    std::vector<StackId> outermost;
    if (nodes_[0].self_row != kNone) outermost.push_back(0);
    for (const StackId stack : order) {
      if (stack == 0 || !nodes_[stack].has_weight) continue;
      const StackId caller = profile_.parent(stack);
      for (; !path.empty() && path.back() != caller; path.pop_back())
        --times_on_path[FunctionOf(path.back())];
      path.push_back(stack);
      const uint32_t function = FunctionOf(stack);
      times_on_path.resize(table_.functions.size());
      is_called.resize(table_.functions.size());
      const bool is_recursive = times_on_path[function]++ > 0;
      if (caller == 0) {
        outermost.push_back(stack);
        continue;
      }
      is_called[function] = true;
      const uint32_t row = RowAt(caller, function);
      if (!is_recursive) nodes_[stack].call_row = row;
    }
    is_called.resize(table_.functions.size());
    for (const StackId stack : outermost) {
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
