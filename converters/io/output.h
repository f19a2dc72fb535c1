// What writers write to: a buffer in front of a sink.

#pragma once

#include <cstring>
#include <memory>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "converters/io/sink.h"

namespace profconv {

// The first failure is kept and later writes are dropped, so a writer need not check each write. A
// writer with a long loop asks ok() to stop early.
class Output {
 public:
  explicit Output(Sink& sink) : sink_(sink), buffer_(new char[kCapacity]) {}

  // Takes what absl::StrCat takes.
  template <typename... Pieces>
  void Write(const Pieces&... pieces) {
    (Append(static_cast<const absl::AlphaNum&>(pieces).Piece()), ...);
  }

  bool ok() const { return status_.ok(); }

  // Empties the buffer, and returns the first failure.
  const absl::Status& Flush() {
    Pass({buffer_.get(), size_});
    size_ = 0;
    return status_;
  }

 private:
  static constexpr size_t kCapacity = size_t{128} << 10;

  void Append(absl::string_view bytes) {
    if (bytes.size() > kCapacity - size_) {
      Flush().IgnoreError();
      if (bytes.size() > kCapacity) return Pass(bytes);
    }
    size_ += bytes.copy(buffer_.get() + size_, bytes.size());
  }

  void Pass(absl::string_view bytes) {
    if (status_.ok() && !bytes.empty()) status_ = sink_.Write(bytes);
  }

  Sink& sink_;
  std::unique_ptr<char[]> buffer_;
  size_t size_ = 0;
  absl::Status status_;
};

}  // namespace profconv
