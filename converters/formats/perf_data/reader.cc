// perf's own file, which `perf script` turns into text.
//
//   file = "PERFILE2" size-of-header ...       in the byte order of the machine that recorded it
//
// The header of `perf record -o -` has 16 bytes, and is followed by a stream of records.

#include "absl/strings/match.h"
#include "converters/base/status.h"
#include "converters/formats/perf_data/through_perf.h"
#include "converters/plugin/format.h"

namespace profconv::perf_data {
namespace {

Match Detect(absl::string_view head) {
  const absl::string_view magic = head.substr(0, 8);
  const bool known = magic == "PERFILE2" || magic == "2ELIFREP" || magic == "PERFFILE";
  return known ? Match::kCertain : Match::kNo;
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  ASSIGN_OR_RETURN(const absl::string_view head, input.Peek(16));
  if (Detect(head) == Match::kNo) return InputError("the input does not start as perf-data does");
  const absl::string_view size = head.substr(8, 8);
  const bool is_stream = size == absl::string_view("\x10\0\0\0\0\0\0\0", 8) ||
                         size == absl::string_view("\0\0\0\0\0\0\0\x10", 8);
  ASSIGN_OR_RETURN(const RegularFile file, RegularFile::Of(input));
  return ReadThroughPerf(file, is_stream, context);
}

}  // namespace
}  // namespace profconv::perf_data

namespace profconv {

Format PerfDataFormat() {
  return {.name = "perf-data",
          .description = "perf.data, through the `perf` on PATH",
          .input_extensions = {".data"},
          .reader = BinaryReader{perf_data::Detect, perf_data::Read}};
}

}  // namespace profconv
