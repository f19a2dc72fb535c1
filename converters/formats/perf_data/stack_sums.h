// Sums samples by their stack of sites, so that memory follows the number of distinct stacks.
//
// Nearly all of the time goes into cache misses. So samples come in batches, whose look-ups
// overlap, and the leaf, which varies far more than its callers, is kept out of the tree of stacks.

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "converters/formats/perf_data/sites.h"
#include "converters/model/intern/pair_index.h"
#include "converters/model/intern/stack_index.h"

namespace profconv::perf_data {

struct Row {
  StackId callers;
  SiteId leaf;      // 0 for a sample with no frame.
  uint32_t origin;  // Its thread and event.
  uint32_t count;
  int64_t time;  // Of the first sample, or -1.
  int64_t period;
};

struct SampleBatch {
  // Each is one sample, whose `callers` is for now how many frames it has above its leaf.
  std::vector<Row> samples;
  std::vector<SiteId> frames;  // Those of each sample in turn, innermost first.
};

class StackSums {
 public:
  // If `ordered`, each sample keeps a row of its own.
  explicit StackSums(bool ordered);

  // Empties the batch.
  absl::Status Add(SampleBatch& batch);
  // Frees the indexes, and with `sort` puts the rows in order of time.
  void Finish(bool sort);

  const ir::Stacks& stacks() const { return stacks_; }
  const std::vector<Row>& rows() const { return rows_; }
  size_t Bytes() const;

 private:
  StackId StackOf(absl::Span<const SiteId> frames);
  absl::Status Sum(const std::vector<Row>& samples);

  bool ordered_;
  ir::Stacks stacks_;
  StackIndex stack_index_;
  std::vector<std::pair<SiteId, StackId>> last_path_;  // From the root.
  PairIndex tips_;                                     // Numbers the pairs of leaf and origin.
  uint32_t tip_count_ = 0;
  PairIndex row_index_;  // By callers and tip.
  std::vector<Row> rows_;
};

}  // namespace profconv::perf_data
