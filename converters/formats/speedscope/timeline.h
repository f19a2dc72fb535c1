// One of the profiles in speedscope's JSON, sampled or evented, as a sequence of weighted stacks.

#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/common/json/stream.h"
#include "converters/model/builder.h"

namespace profconv::speedscope {

// The stacks of a whole file. Its frames may come last, so these are made of indices into them.
class FileStacks {
 public:
  explicit FileStacks(MemoryBudget& memory);

  // The empty stack is 0. An error is worded to follow the path of `index`.
  absl::StatusOr<uint32_t> Push(uint32_t caller, const json::Value& index);
  uint32_t parent(uint32_t stack) const { return table_.parent(static_cast<int>(stack)); }
  int64_t frame(uint32_t stack) const { return table_.location(static_cast<int>(stack)); }

  // The builder's stack for each. `frames` has the location of each of the file's frames.
  absl::StatusOr<std::vector<StackId>> AddTo(ProfileBuilder& builder,
                                             const std::vector<LocationId>& frames) const;

 private:
  ir::Stacks table_;
  StackIndex index_;
  MemoryCharge charge_;
};

struct Timeline {
  struct Span {
    uint32_t stack = 0;         // Of the FileStacks.
    __int128_t billionths = 0;  // Of the unit. Never negative.
  };

  std::string name;
  std::string unit = "none";
  std::optional<Decimal> end_value;
  std::pmr::deque<Span> spans;
  bool rounded = false;  // A number had more than nine decimals.
};

// Takes one item of `profiles`. Errors are worded for json::Stream::ForEachLargeItem().
absl::StatusOr<Timeline> ReadTimeline(json::Stream& stream, FileStacks& stacks,
                                      MemoryBudget& memory);

}  // namespace profconv::speedscope
