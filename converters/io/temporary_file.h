// Files that are being written, and their removal when the program is cut short.

#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace profconv {

// A new, hidden file that is removed again unless it is renamed.
class TemporaryFile {
 public:
  // `folder` ends in a slash, or is empty.
  static absl::StatusOr<std::unique_ptr<TemporaryFile>> Create(const std::string& folder,
                                                               unsigned permissions);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  // Open for writing. The caller closes it.
  int descriptor() const { return descriptor_; }
  absl::Status RenameTo(const std::string& target);

 private:
  friend void RemoveTemporaryFiles();
  TemporaryFile() = default;

  std::string path_;  // Empty once the file is gone from there.
  int descriptor_ = -1;
  TemporaryFile* next_ = nullptr;
};

// Removes all temporary files. A thread that then tries to create one blocks for ever. This is for
// the last moment of a process, and is safe in a signal handler.
void RemoveTemporaryFiles();

}  // namespace profconv
