#include "tests/support/memory_file.h"

#include <sys/mman.h>
#include <unistd.h>

#include <stdexcept>

namespace profconv::test {
namespace {

Descriptor DescriptorWith(absl::string_view bytes) {
  Descriptor file(memfd_create("profconv-test", MFD_CLOEXEC));
  if (pwrite(file.number(), bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    throw std::runtime_error("cannot make a file in memory");
  return file;
}

class SourceWithFile final : public Source {
 public:
  explicit SourceWithFile(absl::string_view bytes) : bytes_(bytes), source_(MemorySource(bytes)) {}

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    return source_->Read(buffer, size);
  }
  Fetch Defer(size_t size) override { return source_->Defer(size); }
  Descriptor TakeFile() override { return DescriptorWith(bytes_); }

 private:
  absl::string_view bytes_;
  std::unique_ptr<Source> source_;
};

}  // namespace

RegularFile MemoryFile(absl::string_view bytes) {
  return RegularFile::Adopt(DescriptorWith(bytes)).value();
}

std::unique_ptr<Source> MemoryFileSource(absl::string_view bytes) {
  return std::make_unique<SourceWithFile>(bytes);
}

absl::StatusOr<RegularFile> MemoryHost::Open(const std::string& path) const {
  const absl::string_view bytes = contents_(path);
  if (bytes.empty()) return Host::Open(path);
  return MemoryFile(bytes);
}

}  // namespace profconv::test
