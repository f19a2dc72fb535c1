// Open files, for handing to another process.

#pragma once

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/io/source.h"

namespace profconv {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_;
};

// A file in TMPDIR that has no name, so that nothing is left of it however the program ends.
absl::StatusOr<Descriptor> NamelessFile();

// A regular file with the bytes of `source`, which start with `head`. It is the one at `path` if
// that starts so too. Otherwise, as for a pipe or a compressed file, it is a nameless copy.
absl::StatusOr<Descriptor> AsRegularFile(Source& source, absl::string_view head,
                                         const std::string& path);

// The first bytes of a regular file, at most `size`, and none if it cannot be read.
std::string FirstBytes(const Descriptor& file, size_t size);

}  // namespace profconv
