#include "converters/io/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"

namespace profconv {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

absl::StatusOr<Descriptor> NamelessFile() {
  const char* chosen = std::getenv("TMPDIR");
  const char* folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string path = absl::StrCat(folder, "/profconv-XXXXXX");
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (file.number() < 0) {
    const int error = errno;
    return SystemError(absl::StrCat("create a temporary file in ", Quoted(folder)), error);
  }
  unlink(path.c_str());
  return file;
}

absl::StatusOr<size_t> ReadDescriptorAt(int descriptor, uint64_t offset, char* buffer,
                                        size_t size) {
  size_t done = 0;
  while (done < size) {
    const ssize_t count =
        pread(descriptor, buffer + done, size - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return SystemError("read", errno);
    if (count > 0) done += count;
  }
  return done;
}

}  // namespace profconv
