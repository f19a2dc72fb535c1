// Output to files, such that a failure leaves no partial file and an existing one unchanged.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/io/file_tree.h"
#include "converters/io/sink.h"

namespace profconv {

struct FileSettings {
  std::string stamp;  // A note to stamp a regular file with: see stamp.h. Empty for none.
  bool stamp_is_needed = false;  // Even if that takes a hidden file beside the output.
  // Files whose content goes into this one. Nobody may read it who may not read them all.
  std::vector<FileFacts> as_private_as;
};

// A regular file is written under another name in its folder, and renamed by Close(). It keeps the
// permissions of the file that it replaces, and a symbolic link is followed, not replaced. Devices
// and FIFOs are written in place. "-" is standard output.
absl::StatusOr<std::unique_ptr<Sink>> OpenFileSink(const std::string& path,
                                                   const FileSettings& settings = {});

// As Examine(), but "-" is standard output.
FileFacts ExamineOutput(const std::string& path);

}  // namespace profconv
