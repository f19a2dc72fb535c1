// Finds the row of a table of samples that has a given stack and given labels.

#pragma once

#include <cstdint>
#include <vector>

#include "converters/base/pages.h"
#include "converters/base/prefetch.h"
#include "converters/model/intern/pair_index.h"
#include "profconv/ir.pb.h"

namespace profconv {

// Most stacks have one row, which is found by the stack's id alone. A new stack has the highest id
// so far, so its row is noted without a cache miss.
class SampleIndex {
 public:
  // If there is no such row, the result is the size of `table`, and the caller must append the row.
  uint32_t FindOrInsert(uint32_t stack, uint32_t labels, const ir::Samples& table) {
    constexpr uint32_t kStep = 1024;
    const uint32_t fresh = table.stack_size();
    if (stack >= first_rows_.size()) {
      MakeRoom(first_rows_, stack + kStep - first_rows_.size());
      first_rows_.resize(stack + kStep, kNone);
    }
    uint32_t& first = first_rows_[stack];
    if (first >= fresh) return first = fresh;
    if (table.labels(static_cast<int>(first)) == labels) return first;
    return further_rows_.FindOrInsert(stack, labels, fresh);
  }

  void Prefetch(uint32_t stack) const {
    if (stack < first_rows_.size()) PrefetchMemory(&first_rows_[stack]);
  }
  // `width` is the number of sample types.
  void PrefetchRow(uint32_t stack, uint32_t labels, const ir::Samples& table, size_t width) const {
    if (stack >= first_rows_.size() || first_rows_[stack] == kNone) return;
    PrefetchMemory(table.labels().data() + first_rows_[stack]);
    PrefetchMemory(table.values().data() + first_rows_[stack] * width);
    further_rows_.Prefetch(stack, labels);
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  std::vector<uint32_t> first_rows_;  // By stack.
  PairIndex further_rows_;
};

}  // namespace profconv
