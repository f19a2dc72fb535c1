// The last stage: from weighted trees to stacks, with no sample counted twice.

#pragma once

#include "converters/formats/perf_report/infer/weighted_table.h"
#include "converters/formats/perf_report/stacks/stack_sink.h"

namespace profconv::perf_report {

struct SolverInput {
  const WeightedTable& table;
  StackSink& sink;
  int type;  // The sample type of the stacks.
};

// Without Children, each tree holds just the samples that end in its row. The row's Samples column
// is shared out in the same proportions, into `samples_type`.
void AddOwnStacks(const SolverInput& input, int samples_type);

// With Children, a sample is in the tree of every function of its stack. These two return whether
// some self times had to be estimated.
bool AddCallerFirstStacks(const SolverInput& input);
bool AddCalleeFirstStacks(const SolverInput& input);

}  // namespace profconv::perf_report
