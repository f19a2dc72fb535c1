// Prints stacks as `perf report` does. It shares nothing with the reader or the writer.

#pragma once

#include <map>
#include <string>
#include <vector>

namespace profconv::test {

// From frames, outermost first, to a number of samples.
using SampledStacks = std::map<std::vector<std::string>, int>;

inline constexpr int kReportPeriod = 250'000;

struct ReportFlags {
  enum Layout { kGraph, kFractal, kFlat, kFolded, kScreen };
  enum Value { kPercent, kCount, kPeriod };

  Layout layout = kGraph;
  Value value = kPercent;
  bool children = false;
  bool caller_first = false;
  int least_samples =
      0;  // A graph leaves out the branches that have fewer, as perf does below 0.5%.
};

std::string PrintReport(const SampledStacks& stacks, const ReportFlags& flags);

}  // namespace profconv::test
