#include "converters/text/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"

namespace profconv {
namespace {

constexpr size_t kEvidenceBytes = 4096;

class Utf16Source final : public Source {
 public:
  Utf16Source(std::unique_ptr<Input> input, bool big_endian)
      : input_(std::move(input)),
        big_endian_(big_endian),
        converter_(iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE")) {}
  ~Utf16Source() override {
    if (is_open()) iconv_close(converter_);
  }

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    if (position_ == text_.size()) RETURN_IF_ERROR(DecodeMore());
    const size_t count = text_.copy(buffer, size, position_);
    position_ += count;
    return count;
  }

 private:
  static constexpr size_t kStep = size_t{64} << 10;

  bool is_open() const { return reinterpret_cast<intptr_t>(converter_) != -1; }

  absl::Status DecodeMore() {
    if (!is_open()) return absl::UnavailableError("this system's iconv cannot read UTF-16");
    ASSIGN_OR_RETURN(const absl::string_view bytes, input_->Peek(kStep));
    if (bytes.size() % 2 != 0) return InputError("the UTF-16 text is cut short");
    text_.resize(2 * bytes.size());
    position_ = 0;
    char* in = const_cast<char*>(bytes.data());
    char* out = text_.data();
    size_t in_left = bytes.size();
    size_t out_left = text_.size();
    iconv(converter_, &in, &in_left, &out, &out_left);
    text_.resize(text_.size() - out_left);
    if (in_left > 0 && text_.empty()) {
      // Half a surrogate pair, which Windows allows in names. It is kept, as invalid UTF-8 is.
      AppendUtf8(static_cast<uint8_t>(in[big_endian_ ? 0 : 1]) << 8 |
                     static_cast<uint8_t>(in[big_endian_ ? 1 : 0]),
                 text_);
      in_left -= 2;
    }
    input_->Skip(bytes.size() - in_left);
    return absl::OkStatus();
  }

  std::unique_ptr<Input> input_;
  const bool big_endian_;
  iconv_t converter_;
  std::string text_;
  size_t position_ = 0;
};

class CarriageReturnSource final : public Source {
 public:
  explicit CarriageReturnSource(std::unique_ptr<Input> input) : input_(std::move(input)) {}

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    ASSIGN_OR_RETURN(const size_t count, input_->Read(buffer, size));
    std::replace(buffer, buffer + count, '\r', '\n');
    return count;
  }

 private:
  std::unique_ptr<Input> input_;
};

// Without a byte order mark, ASCII in UTF-16 has a zero in every other byte.
bool IsBareUtf16(absl::string_view head, size_t zero_at) {
  constexpr size_t kBytes = 16;
  if (head.size() < kBytes) return false;
  for (size_t i = 0; i < kBytes; ++i) {
    if ((head[i] == '\0') != (i % 2 == zero_at)) return false;
  }
  return true;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Input>> Decoded(std::unique_ptr<Input> input) {
  ASSIGN_OR_RETURN(absl::string_view head, input->Peek(kEvidenceBytes));
  if (absl::StartsWith(head, absl::string_view("\xff\xfe\0\0", 4))) {
    return InputError("the text is in UTF-32; save it as UTF-8");
  }
  const bool big_endian = absl::StartsWith(head, "\xfe\xff") || IsBareUtf16(head, 0);
  if (big_endian || absl::StartsWith(head, "\xff\xfe") || IsBareUtf16(head, 1)) {
    input = std::make_unique<Input>(std::make_unique<Utf16Source>(std::move(input), big_endian));
    ASSIGN_OR_RETURN(head, input->Peek(kEvidenceBytes));
  }
  if (absl::StartsWith(head, "\xef\xbb\xbf")) input->Skip(3);
  const size_t first_return = head.find('\r');
  if (first_return != head.npos && first_return + 1 < head.size() &&
      !absl::StrContains(head, '\n')) {
    input = std::make_unique<Input>(std::make_unique<CarriageReturnSource>(std::move(input)));
  }
  return input;
}

}  // namespace profconv
