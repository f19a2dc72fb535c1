// What a run will do, worked out from its options before any input is opened: what to read and
// keep, and the steps in their order.

#pragma once
#include <functional>
#include <utility>
#include <vector>

#include "converters/commands/inputs.h"
#include "converters/commands/job.h"
#include "converters/transforms/merge.h"

namespace profconv {

// What a step works on.
struct Work {
  Profile& profile;
  Diagnostics& diagnostics;
  MemoryBudget& memory;
  const InputFile* input = nullptr;  // For the steps on each input.
};

// Any number of threads may run the same steps at once. Errors name no file.
class Steps {
 public:
  void Add(std::function<absl::Status(const Work&)> step) { steps_.push_back(std::move(step)); }
  // For a step that cannot fail.
  void AddEdit(std::function<void(Profile&)> edit);

  absl::Status Run(const Work& work) const;

 private:
  std::vector<std::function<absl::Status(const Work&)>> steps_;
};

struct Plan {
  enum class Job {
    kConvert,  // Each input has a result of its own.
    kMerge,
    kDiff,
    kGate,  // A diff whose changes are judged, whatever the output.
    kInspect,
  };

  // `output` is null if the result stays in memory. `options` must outlive the plan.
  static Plan For(Job job, const ConvertOptions& options, const Format* output, size_t input_count);

  Observer& observer() const;

  const ConvertOptions& options;
  ReadOptions read;        // Its threads are those for each file.
  int parallel_files = 1;  // How many inputs to read at once.

  Steps on_input;  // Sample types, labels, demangling, filters.
  Merger::Options merge;
  Steps on_result;  // Names, lines, reversing, grouping, collapsing.
};

// A usage error if the options name a format or an option that does not exist, or have no valid
// rate.
absl::Status CheckOptions(const ConvertOptions& options);

}  // namespace profconv
