// Open file descriptors.

#pragma once

#include <cstdint>
#include <utility>

#include "absl/status/statusor.h"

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

// A file in TMPDIR that has no name, so that nothing is left behind however the program ends.
absl::StatusOr<Descriptor> NamelessFile();

// Fills `buffer` from `offset` on, and returns the count, which is short only at the file's end.
absl::StatusOr<size_t> ReadDescriptorAt(int descriptor, uint64_t offset, char* buffer, size_t size);

}  // namespace profconv
