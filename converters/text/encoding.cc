#include "converters/text/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"

namespace profconv {
namespace {

constexpr size_t kEvidenceBytes = 4096;

struct ByteOrderMark {
  absl::string_view bytes;
  const char* encoding;
};
constexpr ByteOrderMark kMarks[] = {{{"\xff\xfe\0\0", 4}, "UTF-32LE"},
                                    {{"\0\0\xfe\xff", 4}, "UTF-32BE"},
                                    {"\xff\xfe", "UTF-16LE"},
                                    {"\xfe\xff", "UTF-16BE"}};

class IconvSource final : public Source {
 public:
  IconvSource(std::unique_ptr<Input> input, const char* encoding)
      : input_(std::move(input)), encoding_(encoding), converter_(iconv_open("UTF-8", encoding)) {}
  ~IconvSource() override {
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
    if (!is_open())
      return absl::UnavailableError(absl::StrCat("this system's iconv cannot read ", encoding_));
    ASSIGN_OR_RETURN(const absl::string_view bytes, input_->Peek(kStep));

    text_.resize(2 * bytes.size());
    position_ = 0;
    char* in = const_cast<char*>(bytes.data());
    char* out = text_.data();
    size_t in_left = bytes.size();
    size_t out_left = text_.size();
    iconv(converter_, &in, &in_left, &out, &out_left);
    text_.resize(text_.size() - out_left);
    if (in_left > 0 && text_.empty())
      return InputError(absl::StrCat("the ", encoding_, " text is cut short or damaged"));
    input_->Skip(bytes.size() - in_left);
    return absl::OkStatus();
  }

  std::unique_ptr<Input> input_;
  const char* const encoding_;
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

}  // namespace

absl::StatusOr<std::unique_ptr<Input>> Decoded(std::unique_ptr<Input> input) {
  ASSIGN_OR_RETURN(absl::string_view head, input->Peek(kEvidenceBytes));
  const auto* mark = absl::c_find_if(
      kMarks, [&](const ByteOrderMark& known) { return absl::StartsWith(head, known.bytes); });
  if (mark != std::end(kMarks)) {
    input =
        std::make_unique<Input>(std::make_unique<IconvSource>(std::move(input), mark->encoding));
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
