#include "converters/io/source.h"

#include <fcntl.h>
#include <sys/stat.h>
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

  Fetch Defer(size_t size) override {
    if (size > rest_.size()) return nullptr;
    const absl::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return [bytes](char* buffer) {
      bytes.copy(buffer, bytes.size());
      return absl::OkStatus();
    };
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

  Fetch Defer(size_t size) override {
    struct stat info {};
    if (fstat(descriptor_, &info) != 0 || !S_ISREG(info.st_mode)) return nullptr;
    const off_t start = lseek(descriptor_, 0, SEEK_CUR);
    const off_t end = start + static_cast<off_t>(size);
    if (start < 0 || end > info.st_size || lseek(descriptor_, end, SEEK_SET) < 0) return nullptr;
    return [=, this](char* buffer) { return ReadRange(start, end, buffer); };
  }

 private:
  absl::Status ReadRange(off_t start, off_t end, char* buffer) const {
    for (off_t at = start; at < end;) {
      const ssize_t count = pread(descriptor_, buffer + (at - start), end - at, at);
      if (count == 0) return InputError("the file was cut short while it was read");
      if (count < 0 && errno != EINTR) return SystemError("read", errno);
      if (count > 0) at += count;
    }
    return absl::OkStatus();
  }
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
