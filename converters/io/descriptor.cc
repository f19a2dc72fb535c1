#include "converters/io/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"

namespace profconv {
namespace {

constexpr size_t kCopyBytes = size_t{1} << 20;

absl::Status CopyInto(const Descriptor& file, Source& source) {
  std::string buffer(kCopyBytes, '\0');
  for (off_t offset = 0;;) {
    ASSIGN_OR_RETURN(const size_t size, source.Read(buffer.data(), buffer.size()));
    if (size == 0) return absl::OkStatus();
    for (size_t done = 0; done < size;) {
      // pwrite() leaves the file's position at its start, where the reader wants it.
      const ssize_t count = pwrite(file.number(), &buffer[done], size - done, offset);
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) return SystemError("copy the input to TMPDIR", errno);
      done += count;
      offset += count;
    }
  }
}

}  // namespace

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

absl::StatusOr<Descriptor> AsRegularFile(Source& source, absl::string_view head,
                                         const std::string& path) {
  struct stat status {};
  if (path != "-" && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
    Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (file.number() >= 0 && FirstBytes(file, head.size()) == head) return file;
  }
  ASSIGN_OR_RETURN(Descriptor copy, NamelessFile());
  RETURN_IF_ERROR(CopyInto(copy, source));
  return copy;
}

std::string FirstBytes(const Descriptor& file, size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(std::max<ssize_t>(pread(file.number(), bytes.data(), size, 0), 0));
  return bytes;
}

}  // namespace profconv
