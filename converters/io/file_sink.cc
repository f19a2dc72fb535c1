#include "converters/io/file_sink.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "converters/base/status.h"
#include "converters/io/temporary_file.h"

namespace profconv {
namespace {

constexpr int kMaxLinks = 40;

class DescriptorSink : public Sink {
 public:
  explicit DescriptorSink(int descriptor) : descriptor_(descriptor) {}
  ~DescriptorSink() override {
    if (descriptor_ >= 0) close(descriptor_);
  }

  absl::Status Write(absl::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) return SystemError("write", errno);
      if (count > 0) bytes.remove_prefix(count);
    }
    return absl::OkStatus();
  }

  // Network file systems report a full disk only now.
  absl::Status Close() override {
    return close(std::exchange(descriptor_, -1)) == 0 ? absl::OkStatus()
                                                      : SystemError("write", errno);
  }

  bool IsTerminal() const override { return isatty(descriptor_) != 0; }

 private:
  int descriptor_;
};

class AtomicSink final : public DescriptorSink {
 public:
  AtomicSink(std::unique_ptr<TemporaryFile> file, std::string target)
      : DescriptorSink(file->descriptor()), file_(std::move(file)), target_(std::move(target)) {}

  absl::Status Close() override {
    RETURN_IF_ERROR(DescriptorSink::Close());
    return file_->RenameTo(target_);
  }

  bool IsTerminal() const override { return false; }

 private:
  std::unique_ptr<TemporaryFile> file_;
  std::string target_;
};

// With its final slash, or empty.
std::string FolderOf(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

// Where a chain of symbolic links ends, which need not exist. Nothing for a link to an open
// descriptor, such as /dev/stdout: the file behind it belongs to whoever opened it.
std::optional<std::string> FollowLinks(std::string path) {
  for (int links = 0; links < kMaxLinks; ++links) {
    char text[PATH_MAX];
    const ssize_t size = readlink(path.c_str(), text, sizeof text);
    if (size <= 0) return path;
    if (absl::StartsWith(path, "/proc/") || absl::StartsWith(path, "/dev/fd/")) break;
    path = (text[0] == '/' ? "" : FolderOf(path)).append(text, size);
  }
  return std::nullopt;
}

absl::StatusOr<std::unique_ptr<Sink>> InPlace(int descriptor) {
  if (descriptor < 0) return SystemError("write", errno);
  return std::make_unique<DescriptorSink>(descriptor);
}

bool StatPath(const std::string& path, int standard_stream, struct stat& info) {
  return (path == "-" ? fstat(standard_stream, &info) : stat(path.c_str(), &info)) == 0;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Sink>> OpenFileSink(const std::string& path) {
  if (path == "-") return InPlace(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  struct stat info {};
  const bool exists = stat(path.c_str(), &info) == 0;
  const std::optional<std::string> target = FollowLinks(path);
  if (!target.has_value() || (exists && !S_ISREG(info.st_mode))) {
    return InPlace(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  }
  // A rename would get past the file's own protection.
  if (exists && access(path.c_str(), W_OK) != 0) return SystemError("write", errno);
  ASSIGN_OR_RETURN(std::unique_ptr<TemporaryFile> file, TemporaryFile::Create(FolderOf(*target)));
  if (exists) fchmod(file->descriptor(), info.st_mode & 0777);
  return std::make_unique<AtomicSink>(std::move(file), *target);
}

bool IsSameFile(const std::string& input, const std::string& output) {
  struct stat in {};
  struct stat out {};
  return StatPath(output, STDOUT_FILENO, out) && S_ISREG(out.st_mode) &&
         StatPath(input, STDIN_FILENO, in) && in.st_dev == out.st_dev && in.st_ino == out.st_ino;
}

}  // namespace profconv
