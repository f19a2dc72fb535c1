// Files are read, and not mapped. That costs about 4% of the CPU time, but a mapped file that
// shrinks raises SIGBUS, which a library should not catch.

#include "converters/io/regular_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "converters/base/status.h"
#include "converters/io/source.h"

namespace profconv {
namespace {

constexpr size_t kCopyBytes = size_t{1} << 20;

absl::Status CopyInto(const Descriptor& file, Source& source) {
  std::string buffer(kCopyBytes, '\0');
  for (off_t offset = 0;;) {
    ASSIGN_OR_RETURN(const size_t size, source.Read(buffer.data(), buffer.size()));
    if (size == 0) return absl::OkStatus();
    for (size_t done = 0; done < size;) {
      // pwrite() leaves the file's position at its start, where another program wants it.
      const ssize_t count = pwrite(file.number(), &buffer[done], size - done, offset);
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) return SystemError("copy the input to TMPDIR", errno);
      done += count;
      offset += count;
    }
  }
}

absl::Status NotRegularError() { return InputError("it is not a regular file"); }

}  // namespace

absl::StatusOr<RegularFile> RegularFile::Open(const std::string& path) {
  // Merely opening a device can have effects, so the kind of file is checked before and after.
  if (const FileFacts facts = Examine(path); facts.exists() && !facts.is_regular)
    return NotRegularError();
  Descriptor descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (descriptor.number() < 0) return SystemError("open", errno);
  return Adopt(std::move(descriptor));
}

absl::StatusOr<RegularFile> RegularFile::Adopt(Descriptor descriptor) {
  const FileFacts facts = Examine(descriptor.number());
  if (!facts.is_regular) return NotRegularError();
  return RegularFile(std::move(descriptor), facts);
}

absl::StatusOr<RegularFile> RegularFile::Of(Source& source) {
  Descriptor file = source.TakeFile();
  if (file.number() < 0) {
    ASSIGN_OR_RETURN(file, NamelessFile());
    RETURN_IF_ERROR(CopyInto(file, source));
  }
  return Adopt(std::move(file));
}

absl::StatusOr<size_t> RegularFile::ReadAt(uint64_t offset, char* buffer, size_t size) const {
  return ReadDescriptorAt(descriptor_.number(), offset, buffer, size);
}

absl::StatusOr<std::string> RegularFile::ReadAt(uint64_t offset, size_t size) const {
  std::string bytes(size, '\0');
  ASSIGN_OR_RETURN(const size_t count, ReadAt(offset, bytes.data(), size));
  bytes.resize(count);
  return bytes;
}

bool RegularFile::ForEachPiece(absl::FunctionRef<void(absl::string_view piece)> take) const {
  std::string buffer(std::min<uint64_t>(size(), kCopyBytes / 8), '\0');
  for (uint64_t offset = 0; offset < size();) {
    const size_t count = ReadAt(offset, buffer.data(), buffer.size()).value_or(0);
    if (count == 0) return false;
    take({buffer.data(), count});
    offset += count;
  }
  return true;
}

}  // namespace profconv
