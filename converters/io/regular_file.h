// Random access to an input, or to another file that a reader needs.

#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "converters/io/descriptor.h"
#include "converters/io/file_tree.h"

namespace profconv {

class Source;

// An open regular file. Any number of threads may read it at once.
class RegularFile {
 public:
  // Refuses a folder, a device or a FIFO, without waiting for it.
  static absl::StatusOr<RegularFile> Open(const std::string& path);
  static absl::StatusOr<RegularFile> Adopt(Descriptor descriptor);
  // All the bytes of `source`, none of which may have been read, though they may have been peeked
  // at. A plain file is used as it is. A pipe or a compressed file is copied to a nameless file.
  static absl::StatusOr<RegularFile> Of(Source& source);

  // When it was opened. Files in /proc have content, and a size of 0.
  uint64_t size() const { return facts_.size; }
  const FileFacts& facts() const { return facts_; }
  const Descriptor& descriptor() const { return descriptor_; }

  // Fills `buffer` from `offset` on, and returns the count, which is short only at the file's end.
  absl::StatusOr<size_t> ReadAt(uint64_t offset, char* buffer, size_t size) const;
  // The same as a string.
  absl::StatusOr<std::string> ReadAt(uint64_t offset, size_t size) const;
  // Passes all bytes to `take`. False if they cannot be read.
  bool ForEachPiece(absl::FunctionRef<void(absl::string_view piece)> take) const;

 private:
  RegularFile(Descriptor descriptor, FileFacts facts)
      : descriptor_(std::move(descriptor)), facts_(std::move(facts)) {}

  Descriptor descriptor_;
  FileFacts facts_;
};

}  // namespace profconv
