// Writes all of a pprof file but its samples.

#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "converters/common/protobuf/encoder.h"
#include "converters/common/writing/location_ids.h"
#include "converters/io/output.h"
#include "converters/model/profile.h"
#include "profconv/pprof.pb.h"

namespace profconv::pprof {

// The constructor gives each mapping, function and string its number in the file. So the rows can
// then be encoded on any thread.
class TableWriter {
 public:
  TableWriter(const Profile& profile, const LocationIds& locations);

  // The index of one of the profile's strings in the file's table.
  int64_t String(StringId id);

  void WriteTables(Output& out) const;
  // They come last, so that a file that is cut anywhere lacks one.
  void WriteStrings(Output& out) const;

 private:
  int64_t NewString(std::string text);
  uint64_t ShiftOf(MappingId id) const;
  void AddMetadata();
  void AddMapping(MappingId id);
  void AddFunction(FunctionId id);
  void AddUsesOfLocation(StackId stack);
  void EncodeLocation(size_t row, protobuf::Encoder& message) const;
  void EncodeFunction(size_t row, protobuf::Encoder& message) const;

  const Profile& profile_;
  const LocationIds& locations_;
  const bool is_from_pprof_;
  // The fields whose numbers are below those of locations and functions, and the ones above.
  pprof_wire::Profile head_, tail_;
  std::vector<FunctionId> functions_;  // In the order of the file.
  std::vector<absl::string_view> strings_{""};
  std::deque<std::string> new_strings_;  // Those that the profile does not have.
  // By the profile's ids.
  std::vector<uint32_t> string_indices_, mapping_ids_, function_ids_;
};

}  // namespace profconv::pprof
