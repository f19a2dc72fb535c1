#include "converters/io/zstd.h"

#include <zstd.h>
#include <zstd_errors.h>

#include <bit>
#include <new>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"

namespace profconv {
namespace {

constexpr size_t kZstdStep = size_t{128} << 10;

class ZstdDecoder final : public Decoder {
 public:
  explicit ZstdDecoder(std::unique_ptr<Input> packed) : packed_(std::move(packed)) {
    if (context_ == nullptr) throw std::bad_alloc();
    // `zstd --long` makes windows larger than the library's default limit of 128 MiB.
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax, std::bit_width(kBudgetBytes) - 1);
  }
  ~ZstdDecoder() override { ZSTD_freeDCtx(context_); }

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    ZSTD_outBuffer out{buffer, size, 0};
    while (out.pos == 0) {
      if (in_.pos == in_.size) {
        ASSIGN_OR_RETURN(const absl::string_view next, packed_->Peek(kZstdStep));
        if (next.empty() && between_frames_) return 0;
        packed_->Skip(next.size());
        taken_ += next.size();
        in_ = {next.data(), next.size(), 0};
      }
      const size_t result = ZSTD_decompressStream(context_, &out, &in_);
      if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge) {
        return InputError(
            "the zstd data needs more memory than is allowed; pipe it through `zstd -dc "
            "--long=31`");
      }
      if (ZSTD_isError(result) != 0) {
        return InputError(absl::StrCat("the zstd data is damaged: ", ZSTD_getErrorName(result)));
      }
      between_frames_ = result == 0;
      if (in_.size == 0 && out.pos == 0 && !between_frames_) {
        return InputError("the zstd data is cut short");
      }
    }
    return out.pos;
  }

  uint64_t used_bytes() const override { return taken_ - (in_.size - in_.pos); }

 private:
  std::unique_ptr<Input> packed_;
  uint64_t taken_ = 0;
  ZSTD_DCtx* context_ = ZSTD_createDCtx();
  ZSTD_inBuffer in_{};
  bool between_frames_ = false;
};

class ZstdEncoder final : public Sink {
 public:
  explicit ZstdEncoder(std::unique_ptr<Sink> packed) : packed_(std::move(packed)) {
    if (context_ == nullptr) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_, ZSTD_c_checksumFlag, 1);
  }
  ~ZstdEncoder() override { ZSTD_freeCCtx(context_); }

  absl::Status Write(absl::string_view bytes) override { return Compress(bytes, ZSTD_e_continue); }

  absl::Status Close() override {
    RETURN_IF_ERROR(Compress({}, ZSTD_e_end));
    return packed_->Close();
  }

 private:
  absl::Status Compress(absl::string_view bytes, ZSTD_EndDirective directive) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    while (true) {
      ZSTD_outBuffer out{buffer_.get(), kZstdStep, 0};
      const size_t left = ZSTD_compressStream2(context_, &out, &in, directive);
      if (ZSTD_isError(left) != 0) {
        return absl::InternalError(absl::StrCat("cannot compress: ", ZSTD_getErrorName(left)));
      }
      RETURN_IF_ERROR(packed_->Write({buffer_.get(), out.pos}));
      if (directive == ZSTD_e_end ? left == 0 : in.pos == in.size) return absl::OkStatus();
    }
  }

  std::unique_ptr<Sink> packed_;
  ZSTD_CCtx* context_ = ZSTD_createCCtx();
  std::unique_ptr<char[]> buffer_{new char[kZstdStep]};
};

}  // namespace

bool IsZstd(absl::string_view head) {
  // A skippable frame, as pzstd starts with, has a magic number from 0x184d2a50 to 0x184d2a5f.
  const bool is_skippable =
      head.size() >= 4 && (head[0] & 0xf0) == 0x50 && head.substr(1, 3) == "\x2a\x4d\x18";
  return is_skippable || absl::StartsWith(head, "\x28\xb5\x2f\xfd");
}

std::unique_ptr<Decoder> ZstdSource(std::unique_ptr<Input> packed) {
  return std::make_unique<ZstdDecoder>(std::move(packed));
}

std::unique_ptr<Sink> ZstdSink(std::unique_ptr<Sink> packed) {
  return std::make_unique<ZstdEncoder>(std::move(packed));
}

}  // namespace profconv
