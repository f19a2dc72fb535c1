#include "converters/io/source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "converters/base/status.h"
#include "converters/io/system.h"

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
  explicit FileSource(Descriptor file)
      : file_(std::move(file)), first_size_(RegularSize()), first_offset_(Offset()) {}

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    while (true) {
      const ssize_t count = read(file_.number(), buffer, size);
      if (count == 0 && RegularSize() < first_size_) return ShrunkError();
      if (count >= 0) return count;
      if (errno != EINTR) return SystemError("read", errno);
    }
  }

  Fetch Defer(size_t size) override {
    if (first_size_ < 0) return nullptr;
    const off_t start = Offset();
    const off_t end = start + static_cast<off_t>(size);
    if (start < 0 || end > first_size_ || lseek(file_.number(), end, SEEK_SET) < 0) return nullptr;
    return [=, this](char* buffer) -> absl::Status {
      ASSIGN_OR_RETURN(const size_t count, ReadDescriptorAt(file_.number(), start, buffer, size));
      return count == size ? absl::OkStatus() : ShrunkError();
    };
  }

  Descriptor TakeFile() override {
    const bool whole = first_size_ > 0 && first_offset_ == 0;
    return whole && lseek(file_.number(), 0, SEEK_SET) == 0 ? std::move(file_) : Descriptor();
  }

 private:
  static absl::Status ShrunkError() {
    return InputError("the file was cut short while it was read");
  }

  // -1 for anything but a regular file.
  off_t RegularSize() const {
    struct stat info {};
    return fstat(file_.number(), &info) == 0 && S_ISREG(info.st_mode) ? info.st_size : -1;
  }

  off_t Offset() const { return lseek(file_.number(), 0, SEEK_CUR); }

  Descriptor file_;
  const off_t first_size_;
  const off_t first_offset_;  // Standard input need not be at its start.
};

}  // namespace

std::unique_ptr<Source> MemorySource(absl::string_view bytes) {
  return std::make_unique<ViewSource>(bytes);
}

absl::StatusOr<std::unique_ptr<Source>> OpenFileSource(const std::string& path) {
  Descriptor file(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.number() < 0) return SystemError("open", errno);
  if (path == "-") EnlargePipe(file.number());
  return std::make_unique<FileSource>(std::move(file));
}

}  // namespace profconv
