// A stamp proves that profconv wrote a file, and that the file has not changed since. It is kept
// outside the file's bytes, since folded stacks have no place for it and output must not depend on
// paths: in the extended attribute user.profconv, as the file's checksum and a note.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace profconv {

// CRC-64. `so_far` is the checksum of the bytes before these.
uint64_t Checksum(absl::string_view bytes, uint64_t so_far = 0);

// Stamps an open file. False if its file system has no extended attributes.
bool SetStamp(int descriptor, uint64_t checksum, absl::string_view note);

// For such a file system: puts the stamp into the hidden file .NAME.profconv beside `path`.
void SetStampBeside(const std::string& path, uint64_t checksum, absl::string_view note);

// The note of a regular file's stamp, if it has one that fits its content.
std::optional<std::string> ReadStamp(const std::string& path);

}  // namespace profconv
