#include "converters/formats/perf_report/writer/tree_writer.h"

#include <algorithm>
#include <string>

#include "absl/types/span.h"

namespace profconv::perf_report {
namespace {

constexpr absl::string_view kMargin = "            ";
constexpr absl::string_view kBarLevel = "|          ";
constexpr absl::string_view kBlankLevel = "           ";

using Stacks = absl::Span<WeighedStack>;

// Stacks that have the same frames so far. Each has been unwound to the branch's first frame.
struct Branch {
  Stacks stacks;
  int64_t weight = 0;
  size_t indent = 0;  // How much of the prefix stands before it.
  bool last = false;
};

class CallerDrawing {
 public:
  CallerDrawing(const NameTree& tree, double least, Output& out)
      : tree_(tree), least_(least), out_(out), prefix_(kMargin) {}

  void Draw(Stacks stacks, int64_t row_weight) {
    int64_t weight = 0;
    for (const WeighedStack& stack : stacks) weight += stack.weight;
    if (weight == row_weight) {
      out_.Write(prefix_, "|\n", prefix_, "---");
      prefix_ += "   ";
      DrawRun(stacks);
    } else {
      waiting_.push_back({stacks, weight, prefix_.size(), true});
    }
    while (!waiting_.empty() && out_.ok()) {
      const Branch branch = waiting_.back();
      waiting_.pop_back();
      prefix_.resize(branch.indent);
      out_.Write(prefix_, "|\n", prefix_, branch.last ? " --" : "|--", branch.weight, "--");
      absl::StrAppend(&prefix_, branch.last ? kBlankLevel : kBarLevel);
      DrawRun(branch.stacks);
    }
    out_.Write("\n");
  }

 private:
  // 0 for a stack that has ended.
  uint32_t NextName(const WeighedStack& stack) const {
    return stack.node == 0 ? 0 : tree_.name(stack.node) + 1;
  }

  // Writes the frames that all the stacks share, and queues the branches after them.
  void DrawRun(Stacks stacks) {
    for (bool first = true;; first = false) {
      out_.Write(first ? "" : absl::string_view(prefix_), tree_.names()[tree_.name(stacks[0].node)],
                 "\n");
      for (WeighedStack& stack : stacks) stack.node = tree_.parent(stack.node);
      const uint32_t next = NextName(stacks[0]);
      const auto differs = [&](const WeighedStack& stack) { return NextName(stack) != next; };
      if (next == 0 || std::any_of(stacks.begin(), stacks.end(), differs))
        return QueueBranches(stacks);
    }
  }

  void QueueBranches(Stacks stacks) {
    std::sort(stacks.begin(), stacks.end(), [&](const WeighedStack& a, const WeighedStack& b) {
      return NextName(a) > NextName(b);
    });
    const size_t first = waiting_.size();
    while (!stacks.empty() && stacks[0].node != 0) {
      Branch branch{.indent = prefix_.size()};
      size_t count = 0;
      for (; count < stacks.size() && NextName(stacks[count]) == NextName(stacks[0]); ++count)
        branch.weight += stacks[count].weight;
      branch.stacks = stacks.first(count);
      stacks.remove_prefix(count);
      if (static_cast<double>(branch.weight) >= least_) waiting_.push_back(branch);
    }
    if (waiting_.size() == first) return;
    // The queue is taken from its end, so the heaviest branch goes last.
    std::stable_sort(waiting_.begin() + first, waiting_.end(),
                     [](const Branch& a, const Branch& b) { return a.weight < b.weight; });
    waiting_[first].last = true;
  }

  const NameTree& tree_;
  double least_;
  Output& out_;
  std::string prefix_;
  std::vector<Branch> waiting_;
};

}  // namespace

void WriteCallers(const NameTree& tree, std::vector<WeighedStack> stacks, int64_t row_weight,
                  double least, Output& out) {
  const auto has_callers = [&](const WeighedStack& stack) { return tree.parent(stack.node) != 0; };
  if (std::any_of(stacks.begin(), stacks.end(), has_callers))
    CallerDrawing(tree, least, out).Draw(absl::MakeSpan(stacks), row_weight);
}

}  // namespace profconv::perf_report
