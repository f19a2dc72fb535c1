// Copies rows from one profile into a builder, for transforms and merges.

#pragma once

#include <vector>

#include "converters/model/builder.h"
#include "converters/model/profile.h"

namespace profconv {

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
  std::vector<uint32_t> strings_, mappings_, functions_, locations_, stacks_, label_sets_;
  std::vector<StackId> missing_;
};

}  // namespace profconv
