// The last stage: from weighed trees to stacks, with no sample counted twice.

#pragma once

#include "converters/formats/perf_report/ledger.h"
#include "converters/formats/perf_report/style.h"
#include "converters/formats/perf_report/table.h"
#include "converters/formats/perf_report/weights.h"

namespace profconv::perf_report {

struct Recovery {
  const Table& table;
  const Style& style;
  const Scale& scale;
  const Weighing& weighing;
  Ledger& ledger;
  int type;  // The sample type of the stacks.
};

// Without Children, each tree holds just the samples that end in its row. The row's Samples are
// shared out alike, into `samples_type`.
void AddOwnStacks(const Recovery& recovery, int samples_type);

// With Children, a sample stands under every function of its stack. These two return whether the
// place of some weight had to be estimated.
bool AddCallerFirstStacks(const Recovery& recovery);
bool AddCalleeFirstStacks(const Recovery& recovery);

}  // namespace profconv::perf_report
