// Where bytes come from.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/io/descriptor.h"

namespace profconv {

class Source {
 public:
  virtual ~Source() = default;
  // Reads up to `size` bytes, which is not 0, and returns how many. Only the end gives 0.
  virtual absl::StatusOr<size_t> Read(char* buffer, size_t size) = 0;

  // Skips the next `size` bytes, and returns a function that copies them to a buffer. Any thread
  // may call that function while other threads read on. Null if the source cannot do this, or has
  // fewer bytes left.
  using Fetch = std::function<absl::Status(char* buffer)>;
  virtual Fetch Defer(size_t /*size*/) { return nullptr; }

  // If the source's bytes are those of a whole regular file, a descriptor at that file's start.
  // The source is then used up. Otherwise the descriptor is -1.
  virtual Descriptor TakeFile() { return Descriptor(); }
};

// A source that unpacks another.
class Decoder : public Source {
 public:
  // How many packed bytes it has used so far.
  virtual uint64_t used_bytes() const = 0;
};

// `bytes` must outlive the source.
std::unique_ptr<Source> MemorySource(absl::string_view bytes);

// A file, a FIFO or a device; "-" is standard input.
absl::StatusOr<std::unique_ptr<Source>> OpenFileSource(const std::string& path);

}  // namespace profconv
