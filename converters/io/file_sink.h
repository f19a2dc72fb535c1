// Output to files, such that a failure leaves no partial file and an existing one unchanged.

#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "converters/io/sink.h"

namespace profconv {

// A regular file is written under another name in its folder, and renamed by Close(). It keeps the
// permissions of the file that it replaces, and a symbolic link is followed, not replaced. Devices
// and FIFOs are written in place. "-" is standard output.
absl::StatusOr<std::unique_ptr<Sink>> OpenFileSink(const std::string& path);

// Whether both paths, of which "-" is a standard stream, name one existing regular file.
bool IsSameFile(const std::string& input, const std::string& output);

}  // namespace profconv
