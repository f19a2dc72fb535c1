#include "converters/io/stamp.h"

#include <isa-l/crc64.h>
#include <sys/xattr.h>

#include "absl/strings/str_cat.h"
#include "converters/base/path.h"
#include "converters/io/file_sink.h"
#include "converters/io/file_tree.h"
#include "converters/io/regular_file.h"

namespace profconv {
namespace {

constexpr const char* kStampAttribute = "user.profconv";
constexpr size_t kMaxStampBytes = 4096;
constexpr size_t kChecksumDigits = 16;

std::string StampText(uint64_t checksum, absl::string_view note) {
  return absl::StrCat(absl::Hex(checksum, absl::kZeroPad16), " ", note);
}

std::string PathOfStampBeside(const std::string& path) {
  return absl::StrCat(FolderOf(path), ".", BaseName(path), ".profconv");
}

std::string StoredStamp(const std::string& path) {
  char text[kMaxStampBytes];
  const ssize_t size = getxattr(path.c_str(), kStampAttribute, text, sizeof text);
  if (size >= 0) return {text, static_cast<size_t>(size)};
  const absl::StatusOr<RegularFile> beside = RegularFile::Open(PathOfStampBeside(path));
  return beside.ok() ? beside->ReadAt(0, kMaxStampBytes).value_or("") : "";
}

}  // namespace

uint64_t Checksum(absl::string_view bytes, uint64_t so_far) {
  return crc64_ecma_refl(so_far, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

bool SetStamp(int descriptor, uint64_t checksum, absl::string_view note) {
  const std::string text = StampText(checksum, note);
  return fsetxattr(descriptor, kStampAttribute, text.data(), text.size(), 0) == 0;
}

void SetStampBeside(const std::string& path, uint64_t checksum, absl::string_view note) {
  const absl::StatusOr<std::unique_ptr<Sink>> sink = OpenFileSink(PathOfStampBeside(path));
  if (sink.ok() && (*sink)->Write(StampText(checksum, note)).ok()) (*sink)->Close().IgnoreError();
}

std::optional<std::string> ReadStamp(const std::string& path) {
  const std::string stamp = StoredStamp(path);
  if (stamp.size() <= kChecksumDigits) return std::nullopt;
  const absl::StatusOr<RegularFile> file = RegularFile::Open(path);
  uint64_t checksum = 0;
  if (!file.ok() ||
      !file->ForEachPiece([&](absl::string_view piece) { checksum = Checksum(piece, checksum); }))
    return std::nullopt;
  std::string note = stamp.substr(kChecksumDigits + 1);
  return stamp == StampText(checksum, note) ? std::optional(std::move(note)) : std::nullopt;
}

}  // namespace profconv
