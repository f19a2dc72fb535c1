// libFuzzer's own mutations change bytes, and most of them break a record or shift every offset in
// a file. These keep the structure, and so reach the code that adds numbers up and links records.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <random>
#include <string>
#include <string_view>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace {

// Small ones serve as ids and indices.
constexpr std::string_view kNumbers[] = {
    // clang-format off
    "0", "0", "1", "1", "2", "3", "4", "-1", "99", "100", "0.5", "0.000000001", "1e308", "1e-320",
    "65536", "2147483647", "2147483648", "4294967295", "4294967296", "9007199254740993",
    "9223372036", "9223372036854", "4611686018427387904", "9223372036854775807",
    "-9223372036854775808", "18446744073709551615", "99999999999999999999999", "ffffffffffffffff",
    // clang-format on
};

class TextMutator {
 public:
  TextMutator(std::string& text, std::minstd_rand& random) : text_(text), random_(random) {}

  void ReplaceNumber() {
    const Range number = RunOf("0123456789");
    text_.replace(number.start, number.size, kNumbers[random_() % std::size(kNumbers)]);
  }

  // With another word of the text, so that names and ids repeat.
  void ReplaceWord() {
    constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz_0123456789";
    const std::string other = TextOf(RunOf(kLetters));
    const Range word = RunOf(kLetters);
    text_.replace(word.start, word.size, other);
  }

  void EraseRecord() {
    const Range record = Record();
    text_.erase(record.start, record.size);
  }

  void CopyRecord() {
    const Range record = Record();
    const std::string copy = TextOf(record);
    text_.insert(random_() % 2 == 0 ? record.start : Record().start, copy);
  }

 private:
  struct Range {
    size_t start, size;
  };

  size_t Anywhere() { return random_() % text_.size(); }
  std::string TextOf(Range range) const { return text_.substr(range.start, range.size); }

  Range RunOf(std::string_view characters) {
    const size_t inside = text_.find_first_of(characters, Anywhere());
    if (inside == text_.npos) return {text_.size(), 0};
    const size_t start = text_.find_last_not_of(characters, inside) + 1;
    return {start, std::min(text_.find_first_not_of(characters, inside), text_.size()) - start};
  }

  Range Record() { return text_[0] == '{' || text_[0] == '[' ? JsonItem() : Lines(); }

  Range Lines() {
    const size_t start = text_.rfind('\n', Anywhere()) + 1;
    size_t end = start;
    do {
      end = std::min(text_.find('\n', end), text_.size() - 1) + 1;
    } while (random_() % 2 == 0);
    return {start, end - start};
  }

  // A comma and the item or member after it.
  Range JsonItem() {
    const size_t start = text_.find(',', Anywhere());
    if (start == text_.npos) return Lines();
    size_t end = start + 1;
    for (int depth = 0; end < text_.size(); ++end) {
      const char next = text_[end];
      depth += (next == '[' || next == '{') - (next == ']' || next == '}');
      if (depth < 0 || (depth == 0 && next == ',')) break;
    }
    return {start, end - start};
  }

  std::string& text_;
  std::minstd_rand& random_;
};

// Changes a few bytes, and moves none.
void MutateInPlace(uint8_t* data, size_t size, std::minstd_rand& random) {
  const size_t start = random() % size;
  const size_t window = std::min<size_t>(size - start, random() % 8 == 0 ? 32 : 1 + random() % 9);
  LLVMFuzzerMutate(data + start, window, window);
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  // The time for an input follows its size, so inputs grow slowly, and long ones tend to shrink.
  constexpr size_t kMostGrowth = 48;
  constexpr size_t kLongText = 400;
  std::minstd_rand random(seed);
  const size_t lot = random() % 16;
  const bool is_binary = std::count(data, data + size, 0) > 3;
  if (size == 0 || lot < (is_binary ? 3 : 6))
    return LLVMFuzzerMutate(data, size, std::min(max_size, size + kMostGrowth));
  if (is_binary) {
    MutateInPlace(data, size, random);
    return size;
  }
  std::string text(data, data + size);
  TextMutator mutator(text, random);
  if (lot < 10) {
    mutator.ReplaceNumber();
  } else if (lot < 11) {
    mutator.ReplaceWord();
  } else if (lot < (size > kLongText ? 12 : 14)) {
    mutator.CopyRecord();
  } else {
    mutator.EraseRecord();
  }
  return text.copy(reinterpret_cast<char*>(data), max_size);
}
