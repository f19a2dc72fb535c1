#include "tests/support/perf_report.h"

#include <algorithm>
#include <cstdint>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace profconv::test {
namespace {

// Frames that the same samples share, and the branches after them, heaviest first.
struct ChainRun {
  std::vector<std::string> frames;
  int samples = 0;
  std::vector<ChainRun> branches;
};

int SamplesIn(const SampledStacks& chains) {
  int samples = 0;
  for (const auto& chain : chains) samples += chain.second;
  return samples;
}

std::vector<ChainRun> BranchesOf(const SampledStacks& chains, size_t depth) {
  std::map<std::string, SampledStacks> groups;
  for (const auto& chain : chains) {
    if (chain.first.size() > depth) groups[chain.first[depth]].insert(chain);
  }
  std::vector<ChainRun> branches;
  for (const auto& [name, group] : groups) {
    ChainRun run{{name}, SamplesIn(group), BranchesOf(group, depth + 1)};
    if (run.branches.size() == 1 && run.branches[0].samples == run.samples) {
      run = ChainRun(run.branches[0]);
      run.frames.insert(run.frames.begin(), name);
    }
    branches.push_back(run);
  }
  std::stable_sort(branches.begin(), branches.end(),
                   [](const ChainRun& a, const ChainRun& b) { return a.samples > b.samples; });
  return branches;
}

struct ReportRow {
  std::string symbol;
  int self = 0;
  SampledStacks chains;
};

std::vector<ReportRow> RowsOf(const SampledStacks& stacks, const ReportFlags& flags) {
  std::map<std::string, ReportRow> by_symbol;
  for (const auto& [stack, samples] : stacks) {
    by_symbol[stack.back()].self += samples;
    for (const std::string& name :
         std::set(flags.children ? stack.begin() : stack.end() - 1, stack.end())) {
      std::vector<std::string> chain(std::find(stack.rbegin(), stack.rend(), name), stack.rend());
      if (flags.caller_first) {
        chain.assign(
            name == stack.back() ? stack.begin() : std::find(stack.begin(), stack.end(), name),
            stack.end());
      }
      by_symbol[name].symbol = name;
      by_symbol[name].chains[chain] += samples;
    }
  }
  std::vector<ReportRow> rows;
  rows.reserve(by_symbol.size());
  for (const auto& entry : by_symbol) rows.push_back(entry.second);
  std::stable_sort(rows.begin(), rows.end(), [](const ReportRow& a, const ReportRow& b) {
    return SamplesIn(a.chains) > SamplesIn(b.chains);
  });
  return rows;
}

class ReportPrinter {
 public:
  ReportPrinter(const SampledStacks& stacks, const ReportFlags& flags)
      : flags_(flags), total_(SamplesIn(stacks)) {
    const bool screen = flags.layout == ReportFlags::kScreen;
    absl::StrAppend(
        &text_, screen ? "" : "# ",
        "Samples: ", total_ < 1000 ? absl::StrCat(total_, " ") : absl::StrCat(total_ / 1000, "K"),
        " of event 'cpu-clock'", screen ? ", " : "\n# ",
        "Event count (approx.): ", int64_t{total_} * kReportPeriod, screen ? "\n  " : "\n#\n# ",
        flags.children ? "Children      Self" : "Overhead", "  Command  Shared Object  Symbol\n");
    for (const ReportRow& row : RowsOf(stacks, flags)) PrintRow(row);
  }

  const std::string& text() const { return text_; }

 private:
  static std::string Percent(int part, int whole) {
    return absl::StrFormat("%.2f%%", 100.0 * part / whole);
  }

  std::string ValueOf(int samples, int parent = 0) const {
    if (flags_.value != ReportFlags::kPercent)
      return absl::StrCat(int64_t{samples} *
                          (flags_.value == ReportFlags::kPeriod ? kReportPeriod : 1));
    return Percent(samples, flags_.layout == ReportFlags::kFractal ? parent : total_);
  }

  void PrintRow(const ReportRow& row) {
    text_ += flags_.layout == ReportFlags::kScreen ? "-" : " ";
    if (flags_.children)
      absl::StrAppendFormat(&text_, "%9s ", Percent(SamplesIn(row.chains), total_));
    absl::StrAppendFormat(&text_, "%9s  shop     shop           [.] %s\n",
                          Percent(row.self, total_), row.symbol);
    const std::vector<ChainRun> roots = BranchesOf(row.chains, 0);
    const std::string margin(12, ' ');
    if (flags_.layout == ReportFlags::kScreen) return PrintScreen(roots, 3);
    if (flags_.layout == ReportFlags::kFlat || flags_.layout == ReportFlags::kFolded) {
      PrintChains(row.chains);
    } else if (roots.size() == 1 && roots[0].samples >= flags_.least_samples) {
      absl::StrAppend(&text_, margin, "|\n", margin, "---");
      PrintRun(roots[0], margin + "   ");
    } else {
      PrintBranches(roots, margin);
    }
    text_ += '\n';
  }

  void PrintRun(const ChainRun& run, const std::string& prefix) {
    absl::StrAppend(&text_, absl::StrJoin(run.frames, "\n" + prefix), "\n");
    PrintBranches(run.branches, prefix);
  }

  void PrintBranches(std::vector<ChainRun> branches, const std::string& prefix) {
    int going_on = 0;
    for (const ChainRun& branch : branches) going_on += branch.samples;
    std::erase_if(branches,
                  [&](const ChainRun& branch) { return branch.samples < flags_.least_samples; });
    for (const ChainRun& branch : branches) {
      const char* bar = &branch == &branches.back() ? " " : "|";
      absl::StrAppend(&text_, prefix, "|          \n", prefix, bar, "--",
                      ValueOf(branch.samples, going_on), "--");
      PrintRun(branch, absl::StrCat(prefix, bar, "          "));
    }
  }

  // An only child shows no value.
  void PrintScreen(const std::vector<ChainRun>& runs, size_t indent) {
    for (const ChainRun& run : runs) {
      const bool valued = runs.size() > 1;
      size_t column = indent;
      for (size_t i = 0; i < run.frames.size(); ++i) {
        if (i == 1 && valued) column += 3;
        const bool opens = i + 1 == run.frames.size() ? !run.branches.empty() : i == 0 && valued;
        absl::StrAppend(&text_, std::string(column, ' '), opens ? "- " : "  ",
                        i == 0 && valued ? ValueOf(run.samples) + " " : "", run.frames[i], "\n");
      }
      PrintScreen(run.branches, column + 3);
    }
  }

  void PrintChains(const SampledStacks& chains) {
    std::multimap<int, std::vector<std::string>, std::greater<>> heaviest_first;
    for (const auto& [chain, samples] : chains) heaviest_first.emplace(samples, chain);
    const std::string line_start = "\n                ";
    for (const auto& [samples, chain] : heaviest_first) {
      if (flags_.layout == ReportFlags::kFolded) {
        absl::StrAppend(&text_, ValueOf(samples), " ", absl::StrJoin(chain, ";"), "\n");
        continue;
      }
      // A flat chain has the samples of the longer ones that start with it too.
      int with_longer = 0;
      for (const auto& [other, weight] : chains) {
        if (other.size() >= chain.size() && std::equal(chain.begin(), chain.end(), other.begin()))
          with_longer += weight;
      }
      absl::StrAppend(&text_, "           ", ValueOf(with_longer), line_start,
                      absl::StrJoin(chain, line_start), "\n\n");
    }
  }

  const ReportFlags flags_;
  const int total_;
  std::string text_;
};

}  // namespace

std::string PrintReport(const SampledStacks& stacks, const ReportFlags& flags) {
  return ReportPrinter(stacks, flags).text();
}

}  // namespace profconv::test
