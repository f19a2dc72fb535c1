// Looks many addresses up in a large DWARF file, on several threads.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_set.h"
#include "absl/types/span.h"
#include "converters/symbols/source_index.h"

namespace profconv::symbols {

class SourceBatch {
 public:
  // It may leave any address out, and leaves all out where one thread would be as quick.
  void LookUp(SourceIndex& index, absl::Span<const uint64_t> addresses, int threads);
  // As from SourceIndex::Describe(), or null.
  const std::vector<SourceFrame>* Find(uint64_t address) const;

 private:
  absl::flat_hash_map<uint64_t, std::vector<SourceFrame>> frames_;
  std::deque<absl::node_hash_set<std::string>> texts_;  // What the frames refer to.
};

}  // namespace profconv::symbols
