#include "converters/api/streams.h"

#include <exception>
#include <istream>
#include <ostream>

#include "absl/strings/str_cat.h"

namespace profconv::v1 {
namespace {

class IstreamSource final : public Source {
 public:
  explicit IstreamSource(std::istream& in) : in_(in) {}

  // Through the buffer, since read() takes the end of the input for a failure.
  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    if (in_.fail()) return absl::UnavailableError("cannot read: the stream has failed");
    try {
      return in_.rdbuf()->sgetn(buffer, static_cast<std::streamsize>(size));
    } catch (const std::exception& error) {
      return absl::UnavailableError(absl::StrCat("cannot read: ", error.what()));
    }
  }

 private:
  std::istream& in_;
};

class OstreamSink final : public Sink {
 public:
  explicit OstreamSink(std::ostream& out) : out_(out) {}

  absl::Status Write(absl::string_view bytes) override {
    return Try([&] { out_.write(bytes.data(), static_cast<std::streamsize>(bytes.size())); });
  }
  absl::Status Close() override {
    return Try([&] { out_.flush(); });
  }

 private:
  template <typename Action>
  absl::Status Try(Action action) {
    try {
      action();
    } catch (const std::exception& error) {
      return absl::UnavailableError(absl::StrCat("cannot write: ", error.what()));
    }
    if (out_.fail()) return absl::UnavailableError("cannot write: the stream has failed");
    return absl::OkStatus();
  }

  std::ostream& out_;
};

}  // namespace

std::unique_ptr<Source> StreamSource(std::istream& in) {
  return std::make_unique<IstreamSource>(in);
}

std::unique_ptr<Sink> StreamSink(std::ostream& out) { return std::make_unique<OstreamSink>(out); }

void SourceBuffer::Drain() {
  while (underflow() != traits_type::eof()) continue;
}

SourceBuffer::int_type SourceBuffer::underflow() {
  if (!status_.ok()) return traits_type::eof();
  const absl::StatusOr<size_t> count = source_.Read(buffer_.data(), buffer_.size());
  status_ = count.status();
  if (count.value_or(0) == 0) return traits_type::eof();
  setg(buffer_.data(), buffer_.data(), buffer_.data() + *count);
  return traits_type::to_int_type(buffer_[0]);
}

}  // namespace profconv::v1
