// Relates the times of samples to the times of this machine's files, to show whether a file was
// written before or after a recording. The recording's own file is no proof of its age, since a
// copy is newer. But the samples' times count from the boot, and this boot's start is known.

#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include "converters/formats/perf_data/header.h"
#include "converters/plugin/reader.h"

namespace profconv::perf_data {

// Files' times are in nanoseconds since the Unix epoch. A sample's time is 0 if it is not known.
// Any thread may call the const methods.
class Timeline {
 public:
  Timeline(const Header& header, const ReadContext& context);

  // Whether `file_time` is later than the moment of `sample_time`. If the recording is of an
  // earlier boot, that moment is taken for later than it was, so a yes is still right.
  bool IsAfter(int64_t file_time, uint64_t sample_time) const;

  // Whether `file_time` is earlier than the start of a process, which mapped something at
  // `mapped_at`. If that is 0, the process is older than the recording.
  bool IsBeforeProcess(int64_t file_time, int32_t pid, uint64_t mapped_at) const;

  // Whether the process that had this pid at `sample_time` is still there.
  bool IsRunning(int32_t pid, uint64_t sample_time) const;
  // Gives the time of the last sample, which IsBeforeProcess() needs.
  void NoteEnd(int64_t sample_time) { last_sample_ = sample_time; }

 private:
  // When the samples' clock showed 0 in this boot.
  std::optional<int64_t> Origin() const;
  std::optional<int64_t> StartOfRunningProcess(int32_t pid) const;

  const Host& host_;
  std::optional<int> clock_id_;
  int64_t written_at_ = INT64_MAX;  // Of the recording's file.
  int64_t last_sample_ = 0;
  mutable std::once_flag read_origin_;
  mutable std::optional<int64_t> origin_;
};

}  // namespace profconv::perf_data
