// Bounds the memory that an input may expand to, so that a small file cannot fill the machine.
//
// Memory is counted where it is allocated, so the bound holds for every reader, transform and
// writer. That takes the program's own operator new: in the library alone nothing is counted.
// Past the allowance, work fails at its next Check(). Code that gets to three times as much without
// one cannot be unwound, since neither abseil nor protobuf survives an exception, and the program
// ends.

#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace profconv {

class Allowance {
 public:
  // Makes the calling thread's allocations count against an allowance, or none, while it lives.
  class Scope {
   public:
    explicit Scope(Allowance* allowance);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Allowance* outer_;
  };

  // For work on the file `name`, in the calling thread, from `stored_bytes` of input.
  Allowance(absl::string_view name, uint64_t stored_bytes);

  // The calling thread's, or null.
  static Allowance* Current();

  // An error if the calling thread's allowance is spent, or would be by `more` bytes.
  static absl::Status Check(uint64_t more = 0);

  // Raises it for more input, as a pipe delivers it.
  void Grant(uint64_t stored_bytes) { stored_bytes_ += stored_bytes; }
  uint64_t stored_bytes() const { return stored_bytes_; }

  // For the allocator; negative when memory is freed. False if the program must end.
  bool Count(int64_t bytes);
  // Safe to print.
  const std::string& name() const { return name_; }

  static constexpr absl::string_view kSpent =
      "the input expands to more memory than a file of its size may: 1 GiB and 256 times that size";

 private:
  int64_t limit() const;

  const std::string name_;
  std::atomic<uint64_t> stored_bytes_;
  std::atomic<int64_t> used_ = 0;
  const Scope scope_{this};
};

}  // namespace profconv
