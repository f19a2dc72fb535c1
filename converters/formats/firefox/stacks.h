// Turns the tables of frames and stacks, in either layout, into a builder's stacks.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/formats/firefox/parts.h"
#include "converters/model/builder.h"

namespace profconv::firefox {

// Reads the stack tables of one process. Each table is in a thread, or shared by all threads.
class StackReader {
 public:
  StackReader(const Process& process, ProfileBuilder& builder);

  // The stack for each row of the thread's stackTable. It lasts until the next call.
  absl::StatusOr<const std::vector<StackId>*> StacksOf(const Members& thread);

  // The frames so far that have an address for a name, and no build id to find a name by.
  int64_t unnamed_frames() const { return unnamed_frames_; }

 private:
  struct Library {
    uint64_t start;
    absl::string_view name;
  };

  absl::StatusOr<std::vector<LocationId>> GeckoFrames(const Members& tables);
  absl::StatusOr<std::vector<LocationId>> ProcessedFrames(const Members& tables);
  absl::StatusOr<std::vector<StackId>> ReadStacks(const Members& tables);
  // `library_item` is an item of `libs`, if the frame is known to be in one.
  LocationId Intern(Frame frame, const json::Value& library_item = {});

  const Process& process_;
  ProfileBuilder& builder_;
  const std::vector<json::Value> shared_strings_;
  const std::vector<json::Value> source_files_;  // Indexes of strings.
  std::map<uint64_t, Library> libraries_;        // By their end.
  std::vector<StackId> thread_stacks_;           // Of the latest thread that has tables of its own.
  std::optional<std::vector<StackId>> shared_stacks_;
  int64_t unnamed_frames_ = 0;
};

}  // namespace profconv::firefox
