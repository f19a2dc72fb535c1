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
#include "converters/io/stamp.h"
#include "converters/io/temporary_file.h"

namespace profconv {
namespace {

constexpr int kMaxLinks = 40;

class FileSink final : public Sink {
 public:
  // With `temporary`, the descriptor is that file's, and Close() renames it to `target`.
  FileSink(int descriptor, const FileSettings& settings,
           std::unique_ptr<TemporaryFile> temporary = nullptr, std::string target = "")
      : descriptor_(descriptor),
        stamp_(Examine(descriptor).is_regular ? settings.stamp : ""),
        stamp_is_needed_(settings.stamp_is_needed),
        temporary_(std::move(temporary)),
        target_(std::move(target)) {}
  ~FileSink() override {
    if (descriptor_ >= 0) close(descriptor_);
  }

  absl::Status Write(absl::string_view bytes) override {
    if (!stamp_.empty()) checksum_ = Checksum(bytes, checksum_);
    while (!bytes.empty()) {
      const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) return SystemError("write", errno);
      if (count > 0) bytes.remove_prefix(count);
    }
    return absl::OkStatus();
  }

  absl::Status Close() override {
    const bool lacks_stamp = !stamp_.empty() && !SetStamp(descriptor_, checksum_, stamp_);
    // Network file systems report a full disk only now.
    if (close(std::exchange(descriptor_, -1)) != 0) return SystemError("write", errno);
    if (temporary_ == nullptr) return absl::OkStatus();
    RETURN_IF_ERROR(temporary_->RenameTo(target_));
    if (lacks_stamp && stamp_is_needed_) SetStampBeside(target_, checksum_, stamp_);
    return absl::OkStatus();
  }

  bool IsTerminal() const override { return isatty(descriptor_) != 0; }

 private:
  int descriptor_;
  const std::string stamp_;
  const bool stamp_is_needed_;
  uint64_t checksum_ = 0;
  const std::unique_ptr<TemporaryFile> temporary_;
  const std::string target_;
};

// The permissions that a file of this group may have, if it is to be as private as `sources`.
mode_t AllowedPermissions(const std::vector<FileFacts>& sources, std::optional<uint32_t> group) {
  mode_t allowed = 0777;
  for (const FileFacts& source : sources) {
    // To the source, the members of another group are others.
    const mode_t others = source.permissions & S_IRWXO;
    const bool same_group = group.value_or(source.group) == source.group;
    allowed &= S_IRWXU | (same_group ? source.permissions & S_IRWXG : others << 3) | others;
  }
  return allowed;
}

absl::Status Restrict(int descriptor, const FileSettings& settings) {
  if (settings.as_private_as.empty()) return absl::OkStatus();
  const FileFacts file = Examine(descriptor);
  const mode_t allowed = file.permissions & AllowedPermissions(settings.as_private_as, file.group);
  // FAT has no permissions, and refuses this with EPERM.
  if (!file.is_regular || allowed == file.permissions || fchmod(descriptor, allowed) == 0 ||
      errno == EPERM)
    return absl::OkStatus();
  return SystemError("make the file as private as its input", errno);
}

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

absl::StatusOr<std::unique_ptr<Sink>> InPlace(int descriptor, const FileSettings& settings) {
  if (descriptor < 0) return SystemError("write", errno);
  auto sink = std::make_unique<FileSink>(descriptor, settings);
  RETURN_IF_ERROR(Restrict(descriptor, settings));
  return sink;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Sink>> OpenFileSink(const std::string& path,
                                                   const FileSettings& settings) {
  if (path == "-") return InPlace(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), settings);
  const FileFacts old = Examine(path);
  const std::optional<std::string> target = FollowLinks(path);
  if (!target.has_value() || (old.exists() && !old.is_regular))
    return InPlace(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), settings);
  // A rename would get past the file's own protection.
  if (old.exists() && access(path.c_str(), W_OK) != 0) return SystemError("write", errno);
  // Whoever opens the file now could read it later, so it starts no wider than it will end.
  const mode_t mode = (old.exists() ? old.permissions : 0666) &
                      AllowedPermissions(settings.as_private_as, std::nullopt);
  ASSIGN_OR_RETURN(std::unique_ptr<TemporaryFile> file,
                   TemporaryFile::Create(FolderOf(*target), mode));
  const int descriptor = file->descriptor();
  auto sink = std::make_unique<FileSink>(descriptor, settings, std::move(file), *target);
  if (old.exists()) fchmod(descriptor, mode);  // The umask does not apply.
  RETURN_IF_ERROR(Restrict(descriptor, settings));
  return sink;
}

FileFacts ExamineOutput(const std::string& path) {
  return path == "-" ? Examine(STDOUT_FILENO) : Examine(path);
}

}  // namespace profconv
