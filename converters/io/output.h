// What writers write to: a buffer in front of a sink.

#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "converters/io/sink.h"

namespace profconv {

// The first failure is kept and later writes are dropped, so a writer need not check each write. A
// writer with a long loop asks ok() to stop early.
class Output {
 public:
  explicit Output(Sink& sink, int threads = 1)
      : sink_(sink), threads_(threads), buffer_(new char[kCapacity]) {}

  // Takes what absl::StrCat takes.
  template <typename... Pieces>
  void Write(const Pieces&... pieces) {
    (Append(static_cast<const absl::AlphaNum&>(pieces).Piece()), ...);
  }

  // Appends the bytes of one item. Each run of items gets its own copy of the function, which may
  // keep state from one item to the next.
  using Encoder = std::function<void(size_t item, std::string& bytes)>;
  // Writes items 0 to count - 1. Runs of `run_length` items, which should take some 100 kB, are
  // encoded and compressed on all threads. The bytes do not depend on the number of threads.
  void WriteInParallel(size_t count, size_t run_length, const Encoder& encoder);

  // `error` is the failure if the output grows past `bytes`. The lowest limit holds.
  void LimitSize(uint64_t bytes, absl::Status error);

  bool ok() const { return status_.ok(); }
  // Before compression, and up to the last Flush().
  uint64_t written() const { return written_; }

  // Empties the buffer, and returns the first failure.
  const absl::Status& Flush() {
    Pass({buffer_.get(), size_});
    size_ = 0;
    return status_;
  }

 private:
  static constexpr size_t kCapacity = size_t{256} << 10;

  void Append(absl::string_view bytes) {
    if (bytes.size() > kCapacity - size_) {
      Flush().IgnoreError();
      if (bytes.size() > kCapacity) return Pass(bytes);
    }
    size_ += bytes.copy(buffer_.get() + size_, bytes.size());
  }

  void Pass(absl::string_view bytes, absl::string_view compressed = {});
  void WriteInTurn(size_t first, size_t end, Encoder encoder);

  Sink& sink_;
  const int threads_;
  std::unique_ptr<char[]> buffer_;
  size_t size_ = 0;
  uint64_t written_ = 0;
  uint64_t room_ = UINT64_MAX;
  absl::Status too_large_;
  absl::Status status_;
};

}  // namespace profconv
