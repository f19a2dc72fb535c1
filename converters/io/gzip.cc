#include "converters/io/gzip.h"

#define ZLIB_CONST
#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <new>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/status.h"

namespace profconv {
namespace {

constexpr int kGzipWindowBits = 15 + 16;  // The 16 asks zlib for gzip's header and trailer.
constexpr int kGzipLevel = 4;
// From this size on, the fastest level is used.
constexpr size_t kLargeBytes = size_t{4} << 20;
constexpr size_t kGzipStep = size_t{64} << 10;
// libdeflate is some times faster than zlib, but cannot stream. It takes outputs up to this size.
constexpr size_t kMaxWholeBytes = size_t{64} << 20;

class Inflater final : public Source {
 public:
  explicit Inflater(std::unique_ptr<Input> packed) : packed_(std::move(packed)) {
    if (inflateInit2(&stream_, kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  }
  ~Inflater() override { inflateEnd(&stream_); }

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    const auto room = static_cast<uInt>(std::min<size_t>(size, 1U << 30));
    stream_.next_out = reinterpret_cast<Bytef*>(buffer);
    stream_.avail_out = room;
    while (stream_.avail_out == room) {
      if (stream_.avail_in == 0) {
        ASSIGN_OR_RETURN(const absl::string_view next, packed_->Peek(kGzipStep));
        if (next.empty() && between_members_) return 0;
        if (next.empty()) return InputError("the gzip data is cut short");
        packed_->Skip(next.size());
        stream_.next_in = reinterpret_cast<const Bytef*>(next.data());
        stream_.avail_in = next.size();
      }
      // Tapes and some archivers pad the last member with zeros, which gzip ignores too.
      for (; between_members_ && stream_.avail_in > 0 && *stream_.next_in == 0; --stream_.avail_in)
        ++stream_.next_in;
      if (stream_.avail_in == 0) continue;
      const int result = inflate(&stream_, Z_NO_FLUSH);
      if (result != Z_OK && result != Z_STREAM_END) {
        return InputError(absl::StrCat("the gzip data is damaged: ",
                                       stream_.msg != nullptr ? stream_.msg : zError(result)));
      }
      between_members_ = result == Z_STREAM_END;
      if (between_members_) inflateReset(&stream_);
    }
    return room - stream_.avail_out;
  }

 private:
  std::unique_ptr<Input> packed_;
  z_stream stream_{};
  bool between_members_ = false;
};

// Writes a single member, since not every viewer reads on after the first.
class Deflater final : public Sink {
 public:
  explicit Deflater(std::unique_ptr<Sink> packed) : packed_(std::move(packed)) {}
  ~Deflater() override {
    if (streaming_) deflateEnd(&stream_);
  }

  absl::Status Write(absl::string_view bytes) override {
    if (!streaming_ && whole_.size() + bytes.size() <= kMaxWholeBytes) {
      absl::StrAppend(&whole_, bytes);
      return absl::OkStatus();
    }
    if (!streaming_) {
      if (deflateInit2(&stream_, kGzipLevel, Z_DEFLATED, kGzipWindowBits, 8, 0) != Z_OK) {
        throw std::bad_alloc();
      }
      streaming_ = true;
      RETURN_IF_ERROR(Stream(std::exchange(whole_, {}), Z_NO_FLUSH));
    }
    return Stream(bytes, Z_NO_FLUSH);
  }

  absl::Status Close() override {
    RETURN_IF_ERROR(streaming_ ? Stream({}, Z_FINISH) : CompressWhole());
    return packed_->Close();
  }

 private:
  absl::Status CompressWhole() {
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(whole_.size() < kLargeBytes ? kGzipLevel : 1),
        libdeflate_free_compressor);
    if (compressor == nullptr) throw std::bad_alloc();
    const size_t bound = libdeflate_gzip_compress_bound(compressor.get(), whole_.size());
    const std::unique_ptr<char[]> buffer(new char[bound]);
    return packed_->Write(
        {buffer.get(), libdeflate_gzip_compress(compressor.get(), whole_.data(), whole_.size(),
                                                buffer.get(), bound)});
  }

  absl::Status Stream(absl::string_view bytes, int flush) {
    std::string buffer(kGzipStep, '\0');
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = bytes.size();
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
      stream_.avail_out = buffer.size();
      deflate(&stream_, flush);
      RETURN_IF_ERROR(packed_->Write({buffer.data(), buffer.size() - stream_.avail_out}));
    } while (stream_.avail_out == 0);
    return absl::OkStatus();
  }

  std::unique_ptr<Sink> packed_;
  std::string whole_;
  bool streaming_ = false;
  z_stream stream_{};
};

}  // namespace

bool IsGzip(absl::string_view head) { return absl::StartsWith(head, "\x1f\x8b"); }

std::unique_ptr<Source> GzipSource(std::unique_ptr<Input> packed) {
  return std::make_unique<Inflater>(std::move(packed));
}

std::unique_ptr<Sink> GzipSink(std::unique_ptr<Sink> packed) {
  return std::make_unique<Deflater>(std::move(packed));
}

}  // namespace profconv
