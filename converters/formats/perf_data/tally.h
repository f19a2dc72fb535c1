// Takes the samples of a recording. A second thread sums one batch while the next is being read.

#pragma once

#include <cstdint>
#include <memory>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "converters/base/background.h"
#include "converters/formats/perf_data/stack_sums.h"
#include "converters/model/builder.h"

namespace profconv::perf_data {

class Tally {
 public:
  // What the samples of one thread and event have in common.
  struct Origin {
    LabelSetId labels;
    int event;
  };

  // Labels are interned in `builder`.
  Tally(ProfileBuilder& builder, int threads)
      : builder_(builder), sums_(builder.detail().order), background_(threads > 1) {}

  uint32_t OriginOf(const Thread& thread, const Event& layout, const Sample& sample, int event);
  // `frames` has the leaf first.
  void Add(absl::Span<const SiteId> frames, uint32_t origin, int64_t time, int64_t period);
  // Says that samples were added later than they were taken, so that Finish() must sort them.
  void NoteDisorder() { disordered_ = true; }
  size_t Bytes() const;

  absl::Status Finish();
  // These are for after Finish().
  const ir::Stacks& stacks() const { return sums_.stacks(); }
  const std::vector<Origin>& origins() const { return origins_; }
  const std::vector<Row>& rows() const { return sums_.rows(); }

 private:
  using OriginKey = std::tuple<uint64_t, int64_t, int>;  // The thread's serial, cpu and event.

  void AwaitSums();
  void HandOver();

  ProfileBuilder& builder_;

  std::vector<Origin> origins_;
  absl::flat_hash_map<OriginKey, uint32_t> origin_of_thread_;
  PairIndex origin_index_;
  OriginKey last_key_{0, 0, -1};
  uint32_t last_origin_ = 0;
  bool disordered_ = false;
  absl::Status status_;
  size_t summed_bytes_ = 0;
  SampleBatch filling_;
  // The other thread has these three until `summing_` is finished.
  SampleBatch handed_over_;
  StackSums sums_;
  absl::Status status_of_sums_;
  std::shared_ptr<Background::Task> summing_;
  Background background_;
};

}  // namespace profconv::perf_data
