// The samples of a recording, as stacks of sites. Equal samples are summed unless their order is
// wanted, so memory follows the number of distinct stacks.

#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "converters/formats/perf_data/sites.h"
#include "converters/model/builder.h"

namespace profconv::perf_data {

class Tally {
 public:
  // What the samples of one thread and event have in common.
  struct Origin {
    LabelSetId labels;
    int event;
  };
  struct Row {
    StackId stack;
    uint32_t origin;
    int64_t time;  // Of the first sample, or -1.
    int64_t count;
    int64_t period;
  };

  // Labels are interned in `builder`.
  explicit Tally(ProfileBuilder& builder);

  uint32_t OriginOf(const Thread& thread, const Event& layout, const Sample& sample, int event);
  // `frames` has the leaf first.
  StackId StackOf(absl::Span<const SiteId> frames);
  // False if the sum of the periods does not fit.
  bool Add(StackId stack, uint32_t origin, int64_t time, int64_t period);
  // Says that samples were added later than they were taken, so that Finish() must sort them.
  void NoteDisorder() { disordered_ = true; }
  // Frees the indexes. Nothing can be added afterwards.
  void Finish();

  const ir::Stacks& stacks() const { return stacks_; }
  const std::vector<Origin>& origins() const { return origins_; }
  const std::vector<Row>& rows() const { return rows_; }
  size_t Bytes() const;

 private:
  using OriginKey = std::tuple<uint64_t, int64_t, int>;  // The thread's serial, cpu and event.

  ProfileBuilder& builder_;
  ir::Stacks stacks_;
  StackIndex stack_index_;
  std::vector<std::pair<SiteId, StackId>> last_path_;  // From the root.
  std::vector<Origin> origins_;
  absl::flat_hash_map<OriginKey, uint32_t> origin_of_thread_;
  PairIndex origin_index_;
  OriginKey last_key_{0, 0, -1};
  uint32_t last_origin_ = 0;
  std::vector<Row> rows_;
  PairIndex row_index_;
  bool disordered_ = false;
};

}  // namespace profconv::perf_data
