#include "converters/io/source.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "converters/base/status.h"

namespace profconv {
namespace {

class ViewSource final : public Source {
 public:
  explicit ViewSource(absl::string_view bytes) : rest_(bytes) {}

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    const size_t count = rest_.copy(buffer, size);
    rest_.remove_prefix(count);
    return count;
  }

 private:
  absl::string_view rest_;
};

class FileSource final : public Source {
 public:
  FileSource(int descriptor, bool owned) : descriptor_(descriptor), owned_(owned) {}
  ~FileSource() override {
    if (owned_) close(descriptor_);
  }

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    while (true) {
      const ssize_t count = read(descriptor_, buffer, size);
      if (count >= 0) return count;
      if (errno != EINTR) return SystemError("read", errno);
    }
  }

 private:
  int descriptor_;
  bool owned_;
};

}  // namespace

std::unique_ptr<Source> MemorySource(absl::string_view bytes) {
  return std::make_unique<ViewSource>(bytes);
}

absl::StatusOr<std::unique_ptr<Source>> OpenFileSource(const std::string& path) {
  if (path == "-") {
#ifdef F_SETPIPE_SZ
    // A larger pipe lets the producer run on while a block is parsed. It fails on all else.
    fcntl(STDIN_FILENO, F_SETPIPE_SZ, 1 << 20);
#endif
    return std::make_unique<FileSource>(STDIN_FILENO, /*owned=*/false);
  }
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return SystemError("open", errno);
  return std::make_unique<FileSource>(descriptor, /*owned=*/true);
}

}  // namespace profconv
