// Turns a chunk's constants into stacks and labels.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "converters/formats/jfr/chunk.h"
#include "converters/model/builder.h"

namespace profconv::jfr {

class ChunkStacks {
 public:
  ChunkStacks(const Chunk& chunk, ProfileBuilder& builder) : chunk_(chunk), builder_(builder) {}

  // Nothing if the chunk has no such stack trace.
  std::optional<StackId> StackOf(const Type* type, uint64_t key) {
    const auto known = stacks_.find(key);
    if (known == stacks_.end()) return ReadStack(type, key);
    return known->second;
  }
  // Each of the three may be absent.
  LabelSetId LabelsOf(const Constant& thread, const Constant& state, const Constant& java_class);

 private:
  std::optional<StackId> ReadStack(const Type* type, uint64_t key);
  void ReadFrames(Constant frames);
  LocationId InternMethod(const Constant& method, int64_t line);
  std::string NameOfClass(const Constant& java_class) const;

  const Chunk& chunk_;
  ProfileBuilder& builder_;
  absl::flat_hash_map<uint64_t, StackId> stacks_;
  absl::flat_hash_map<std::pair<uint64_t, int64_t>, LocationId> locations_;  // By method and line.
  std::vector<LocationId> frames_;  // Of the stack that is being read, leaf first.
};

}  // namespace profconv::jfr
