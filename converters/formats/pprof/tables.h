// All of a pprof file but its samples.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "converters/model/profile.h"
#include "profconv/pprof.pb.h"

namespace profconv::pprof {

// A pprof location is a run of the profile's frames: those marked as joined, and their host. The
// runs that samples use are numbered in the order of their innermost frames, which for a file from
// Go gives the ids that it had.
class LocationIds {
 public:
  explicit LocationIds(const Profile& profile);

  // For the run that ends a stack: its id, and the stack that is left without it.
  struct Step {
    uint32_t id = 0;
    StackId rest = 0;
  };
  const Step& step(StackId stack) const { return steps_[stack]; }

  // For each id from 1 on, a stack that ends in its run.
  const std::vector<StackId>& examples() const { return examples_; }

 private:
  std::vector<Step> steps_;
  std::vector<StackId> examples_;
};

class Tables {
 public:
  Tables(const Profile& profile, const LocationIds& locations);

  // The index of one of the profile's strings in the file's table.
  int64_t String(StringId id);

  // The message, less its strings. They come last, so that a file cut anywhere lacks one.
  const pprof_wire::Profile& message() const { return *message_; }
  const std::vector<std::string>& strings() const { return strings_; }

 private:
  int64_t NewString(absl::string_view text);
  void AddMetadata();
  void AddMappings();
  void AddLocation(StackId stack, StackId rest);
  uint64_t MappingIdOf(MappingId id);
  uint64_t FunctionIdOf(FunctionId id);

  const Profile& profile_;
  google::protobuf::Arena arena_;
  pprof_wire::Profile* message_;
  std::vector<std::string> strings_{""};
  std::vector<uint32_t> string_indices_, mapping_ids_, function_ids_;
};

}  // namespace profconv::pprof
