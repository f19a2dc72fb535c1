// Where bytes go.

#pragma once

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace profconv {

class Sink {
 public:
  virtual ~Sink() = default;
  virtual absl::Status Write(absl::string_view bytes) = 0;
  // For a sink that compresses: any thread may do that work for a later write. If `compressed` is
  // then not empty, WriteCompressed() has the effect of Write(bytes).
  virtual void CompressAhead(absl::string_view /*bytes*/, std::string& /*compressed*/) const {}
  virtual absl::Status WriteCompressed(absl::string_view bytes, absl::string_view /*compressed*/) {
    return Write(bytes);
  }
  // Completes the output. A file sink that is destroyed before Close() removes its partial file.
  virtual absl::Status Close() = 0;
  virtual bool IsTerminal() const { return false; }
};

// Appends to `bytes`, which must outlive the sink.
std::unique_ptr<Sink> StringSink(std::string& bytes);

}  // namespace profconv
