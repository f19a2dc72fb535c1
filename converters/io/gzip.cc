#include "converters/io/gzip.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "converters/base/status.h"

namespace profconv {
namespace {

// ISA-L only reads its input, though its pointer to it is not const.
uint8_t* AsBytes(const char* data) { return reinterpret_cast<uint8_t*>(const_cast<char*>(data)); }

class Inflater final : public Decoder {
 public:
  explicit Inflater(std::unique_ptr<Input> packed) : packed_(std::move(packed)) {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    const auto room = static_cast<uint32_t>(std::min<size_t>(size, 1U << 30));
    for (;;) {
      if (!in_member_) {
        RETURN_IF_ERROR(StartMember());
        if (!in_member_) return 0;
      }
      if (state_.avail_in == 0) RETURN_IF_ERROR(TakeInput());
      const bool had_input = state_.avail_in > 0;
      state_.next_out = AsBytes(buffer);
      state_.avail_out = room;
      if (const int result = isal_inflate(&state_); result != ISAL_DECOMP_OK)
        return InputError(absl::StrCat("the gzip data is damaged: ", DescribeFault(result)));
      in_member_ = state_.block_state != ISAL_BLOCK_FINISH;
      if (state_.avail_out < room) return room - state_.avail_out;
      if (in_member_ && !had_input) return InputError("the gzip data is cut short");
    }
  }

  uint64_t used_bytes() const override { return skipped_ + step_size_ - state_.avail_in; }

 private:
  static constexpr size_t kStepBytes = size_t{128} << 10;
  static constexpr size_t kHeaderBytes = 4096;  // Enough for one with a long file name.

  static absl::string_view DescribeFault(int result) {
    if (result == ISAL_INCORRECT_CHECKSUM) return "its checksum or its length is wrong";
    const bool in_header = result == ISAL_INVALID_WRAPPER || result == ISAL_UNSUPPORTED_METHOD;
    return in_header ? "a header is invalid" : "a block is invalid";
  }

  // Leaves in_member_ false at the end of the input.
  absl::Status StartMember() {
    for (;; ++state_.next_in, --state_.avail_in) {
      // ISA-L may misread a header that comes in two pieces.
      if (state_.avail_in < kHeaderBytes && !is_last_step_) RETURN_IF_ERROR(TakeInput());
      if (state_.avail_in == 0) return absl::OkStatus();
      // Tapes and some archivers pad the last member with zeros, which gzip ignores too.
      if (*state_.next_in != 0) break;
    }
    if (*state_.next_in != 0x1f)
      return InputError("the gzip data is damaged: other data follows it");
    isal_inflate_reset(&state_);
    in_member_ = true;
    return absl::OkStatus();
  }

  // What ISA-L has not used stays in front.
  absl::Status TakeInput() {
    skipped_ = used_bytes();
    packed_->Skip(step_size_ - state_.avail_in);
    ASSIGN_OR_RETURN(const absl::string_view next, packed_->Peek(kStepBytes));
    step_size_ = next.size();
    is_last_step_ = next.size() < kStepBytes;
    state_.next_in = AsBytes(next.data());
    state_.avail_in = next.size();
    return absl::OkStatus();
  }

  std::unique_ptr<Input> packed_;
  uint64_t skipped_ = 0;
  size_t step_size_ = 0;
  bool is_last_step_ = false;
  bool in_member_ = false;
  inflate_state state_{};
};

// Writes a single member, since not every viewer reads on after the first.
//
// Each piece that is written is deflated on its own and up to a whole byte. So any thread can do
// that, and the results, end to end, are one stream.
class Deflater final : public Sink {
 public:
  explicit Deflater(std::unique_ptr<Sink> packed) : packed_(std::move(packed)) {}

  absl::Status Write(absl::string_view bytes) override { return WriteCompressed(bytes, {}); }

  void CompressAhead(absl::string_view bytes, std::string& compressed) const override {
    for (size_t at = 0; at < bytes.size(); at += kMaxPieceBytes)
      AppendDeflated(bytes.substr(at, kMaxPieceBytes), compressed);
  }

  // Here `compressed` may be empty too.
  absl::Status WriteCompressed(absl::string_view bytes, absl::string_view compressed) override {
    RETURN_IF_ERROR(Start());
    std::string own;
    if (compressed.empty()) CompressAhead(bytes, own);
    size_ += bytes.size();
    crc_ = Crc32(crc_, bytes);
    return packed_->Write(compressed.empty() ? own : compressed);
  }

  absl::Status Close() override {
    RETURN_IF_ERROR(Start());
    std::string end("\x03\0", 2);  // An empty last block.
    for (const uint32_t word : {crc_, static_cast<uint32_t>(size_)}) {
      for (int shift = 0; shift < 32; shift += 8) end += static_cast<char>(word >> shift);
    }
    RETURN_IF_ERROR(packed_->Write(end));
    return packed_->Close();
  }

 private:
  static constexpr size_t kMaxPieceBytes = size_t{4} << 20;

  static void AppendDeflated(absl::string_view bytes, std::string& out) {
    // Bytes that do not pack are stored, with 5 more for each 64 KiB.
    const size_t bound = bytes.size() + bytes.size() / 1024 + 1024;
    const auto memory = std::make_unique_for_overwrite<char[]>(ISAL_DEF_LVL2_DEFAULT + bound);
    // It must start as zeros: ISA-L reads fields that it never sets, and its output would vary.
    const auto stream = std::make_unique<isal_zstream>();
    char* const deflated = memory.get() + ISAL_DEF_LVL2_DEFAULT;
    isal_deflate_stateless_init(stream.get());
    stream->level = 2;
    stream->level_buf = AsBytes(memory.get());
    stream->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
    stream->flush = FULL_FLUSH;
    stream->next_in = AsBytes(bytes.data());
    stream->avail_in = bytes.size();
    stream->next_out = AsBytes(deflated);
    stream->avail_out = bound;
    if (isal_deflate_stateless(stream.get()) != COMP_OK) throw std::bad_alloc();
    out.append(deflated, stream->total_out);
  }

  absl::Status Start() {
    if (std::exchange(started_, true)) return absl::OkStatus();
    // The magic number, deflate, no flags, no time, and an unknown system.
    return packed_->Write({"\x1f\x8b\x08\0\0\0\0\0\0\xff", 10});
  }

  std::unique_ptr<Sink> packed_;
  bool started_ = false;
  uint64_t size_ = 0;
  uint32_t crc_ = 0;
};

}  // namespace

bool InflateZlib(absl::string_view packed, absl::Span<char> out) {
  if (packed.size() > UINT32_MAX || out.size() > UINT32_MAX) return false;
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  state->next_in = AsBytes(packed.data());
  state->avail_in = packed.size();
  state->next_out = AsBytes(out.data());
  state->avail_out = out.size();
  return isal_inflate_stateless(state.get()) == ISAL_DECOMP_OK && state->avail_out == 0;
}

uint32_t Crc32(uint32_t so_far, absl::string_view bytes) {
  return crc32_gzip_refl(so_far, AsBytes(bytes.data()), bytes.size());
}

bool IsGzip(absl::string_view head) { return absl::StartsWith(head, "\x1f\x8b"); }

std::unique_ptr<Decoder> GzipSource(std::unique_ptr<Input> packed) {
  return std::make_unique<Inflater>(std::move(packed));
}

std::unique_ptr<Sink> GzipSink(std::unique_ptr<Sink> packed) {
  return std::make_unique<Deflater>(std::move(packed));
}

}  // namespace profconv
