// Standard streams as the pipeline's sources and sinks, and the other way round.

#pragma once

#include <array>
#include <iosfwd>
#include <memory>
#include <streambuf>

#include "converters/io/sink.h"
#include "converters/io/source.h"

namespace profconv::v1 {

// The stream must outlive the result. Its exceptions become errors, since it may be used on a
// thread of the pipeline's.
std::unique_ptr<Source> StreamSource(std::istream& in);
std::unique_ptr<Sink> StreamSink(std::ostream& out);

// A failure of the source looks like its end to the stream, so check status() after reading.
class SourceBuffer final : public std::streambuf {
 public:
  explicit SourceBuffer(Source& source) : source_(source) {}

  const absl::Status& status() const { return status_; }
  // Reads to the end, where a compressed source has its checksum.
  void Drain();

 private:
  int_type underflow() override;

  Source& source_;
  std::array<char, 16384> buffer_;
  absl::Status status_;
};

}  // namespace profconv::v1
