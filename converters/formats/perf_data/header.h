// What a recording says about itself: its events, its machine, and the build ids of its binaries.
// A file has these in sections around its data, and a stream in records before its first sample.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "converters/formats/perf_data/event.h"
#include "converters/formats/perf_data/records.h"
#include "converters/io/regular_file.h"

namespace profconv::perf_data {

inline constexpr size_t kStreamHeaderBytes = 16;

class Header {
 public:
  // `start` is the first 16 bytes of a recording.
  static Header Begin(absl::string_view start);

  // Reads the rest of a file's header.
  absl::Status ReadSections(const RegularFile& file);
  // Takes what a record of perf's own has for the header, if anything.
  absl::Status Absorb(const Record& record);

  // The index of the event that has this id, or -1.
  int EventWithId(uint64_t id) const;
  // In hexadecimal. Empty if the recording lists none for this path, or several.
  std::string BuildIdOf(absl::string_view path) const;

  bool swapped = false;
  bool is_stream = false;
  bool is_folder = false;   // The records go on in data.0, data.1 and so on.
  bool has_trace = false;   // Of Intel PT, Arm SPE or the like, which only perf can decode.
  bool unfinished = false;  // perf was killed before it wrote the header's last part.
  bool cut_short = false;   // The file has lost its end.
  uint64_t data_offset = 0;
  uint64_t data_size = 0;

  std::vector<Event> events;
  std::string host_name;
  std::string kernel_release;
  std::string architecture;
  std::string kernel_build_id;
  std::optional<int64_t> clock_origin;  // As in the IR. Only perf record -k states it.
  std::vector<std::string> lines;       // As `perf script --header` has them.

 private:
  absl::Status AddEvent(absl::string_view attr, absl::string_view ids);
  absl::Status ReadEvents(const RegularFile& file, absl::string_view entries, uint64_t entry_size);
  absl::Status ReadFeatures(const RegularFile& file, uint64_t present);
  void AddFeature(uint64_t number, Cursor content);
  void AddNames(Cursor descriptions);
  void AddOldName(Cursor entry);
  void AddBuildId(uint16_t misc, Cursor entry);

  absl::flat_hash_map<uint64_t, int> event_of_id_;
  absl::flat_hash_map<std::string, std::string> build_ids_;
};

}  // namespace profconv::perf_data
