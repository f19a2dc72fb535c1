// Files that exist only in memory, for code that needs a descriptor.

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "converters/io/source.h"
#include "converters/plugin/host.h"

namespace profconv::test {

RegularFile MemoryFile(absl::string_view bytes);

// Like MemorySource(), but a reader that needs random access gets a MemoryFile(), which is quicker
// than a copy in TMPDIR.
std::unique_ptr<Source> MemoryFileSource(absl::string_view bytes);

// Opens nothing of this machine, and starts no program.
class MemoryHost final : public Host {
 public:
  // Gives the content of a path, or the empty text if there is no such file.
  using Contents = std::function<absl::string_view(absl::string_view path)>;

  explicit MemoryHost(Contents contents) : contents_(std::move(contents)) {}

  absl::StatusOr<RegularFile> Open(const std::string& path) const override;

 private:
  Contents contents_;
};

}  // namespace profconv::test
