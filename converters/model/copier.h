// Copies rows from one profile into a builder, for transforms and merges.

#pragma once

#include <vector>

#include "converters/model/builder.h"
#include "converters/model/profile.h"

namespace profconv {

// Maps each stack of a profile to a new stack. A stack is mapped once, when it is first asked for,
// from the result for its parent.
class StackMap {
 public:
  // The empty stack becomes `root`.
  explicit StackMap(const Profile& from, StackId root = 0)
      : parents_(from.data().stacks().parent().data()), results_(from.stack_count(), kPending) {
    results_[0] = root;
  }

  // `step(caller, stack)` gives the result for `stack`, where `caller` is that for its parent.
  template <typename Step>
  StackId Get(StackId id, const Step& step) {
    for (; results_[id] == kPending; id = parents_[id]) missing_.push_back(id);
    StackId result = results_[id];
    for (; !missing_.empty(); missing_.pop_back())
      result = results_[missing_.back()] = step(result, missing_.back());
    return result;
  }

 private:
  static constexpr StackId kPending = UINT32_MAX;

  const StackId* parents_;
  std::vector<StackId> results_;
  std::vector<StackId> missing_;
};

// Each method takes an id of `from` and gives the id of the same thing in `to`, with all that it
// refers to. A row is copied once, and only when it is asked for.
class Copier {
 public:
  Copier(const Profile& from, ProfileBuilder& to);

  StringId CopyString(StringId id);
  MappingId CopyMapping(MappingId id);
  FunctionId CopyFunction(FunctionId id);
  LocationId CopyLocation(LocationId id);
  StackId CopyStack(StackId id);
  LabelSetId CopyLabels(LabelSetId id);
  // A function that is no row of `from`, but whose strings are.
  FunctionId CopyFunction(const Function& function);
  // A frame that no longer follows the one that it was inlined into.
  LocationId CopyAsCall(LocationId id);

  // Appends the sample types.
  void CopySampleTypes();
  // Replaces the metadata.
  void CopyMetadata();
  // Adds the values of a sample under a stack and labels of `to`, whose types must be those of
  // `from`. Order and time are kept where `from` has them and `to` wants them.
  void CopySample(SampleId id, StackId stack, LabelSetId labels);

 private:
  const Profile& from_;
  ProfileBuilder& to_;
  std::vector<uint32_t> strings_, mappings_, functions_, locations_, calls_, label_sets_;
  StackMap stacks_;
};

// What every transform that builds a new profile needs. The new profile starts with the sample
// types, the metadata and the binaries of the old one. A transform whose result can be larger than
// its input passes a budget.
struct Rebuild {
  explicit Rebuild(const Profile& from, MemoryBudget* budget = nullptr);
  Rebuild(const Rebuild&) = delete;
  Rebuild& operator=(const Rebuild&) = delete;

  // Adds a sample of the old profile under a new stack, with its own labels.
  void Add(SampleId id, StackId stack) {
    copy.CopySample(id, stack, copy.CopyLabels(old.labels_of(id)));
  }
  // Replaces `profile`, which may be the old one.
  absl::Status Into(Profile& profile);

  const Profile& old;
  ProfileBuilder builder;
  Copier copy;
};

}  // namespace profconv
