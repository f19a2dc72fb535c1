#include "converters/formats/pstats/marshal.h"

#include <bit>
#include <cmath>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "converters/base/status.h"

namespace profconv::pstats {
namespace {

// A pstats file has five levels: the functions, a function's figures, its callers, a caller's
// figures, and a number. A code object has more.
constexpr int kMaxObjectDepth = 32;

class Unmarshaller {
 public:
  Unmarshaller(absl::string_view bytes, MemoryBudget& memory) : bytes_(bytes), memory_(memory) {}

  absl::StatusOr<std::pmr::deque<Object>> Run() && {
    RETURN_IF_ERROR(Next(0).status());
    if (at_ < bytes_.size()) return Fault("has more bytes after its end");
    return std::move(objects_);
  }

 private:
  absl::Status Fault(absl::string_view cause) const {
    if (cut_) return InputError("the pstats file is cut short");
    return InputError(absl::StrCat("the pstats file ", cause, ", near byte ", at_));
  }

  absl::string_view Bytes(size_t size) {
    cut_ |= size > bytes_.size() - at_;
    const absl::string_view taken = bytes_.substr(at_, size);
    at_ += taken.size();
    return taken;
  }

  uint64_t LittleEndian(size_t size) {
    const absl::string_view bytes = Bytes(size);
    uint64_t value = 0;
    for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte)
      value = value << 8 | static_cast<uint8_t>(*byte);
    return value;
  }

  absl::StatusOr<const Object*> Earlier(const std::pmr::vector<const Object*>& list) {
    const uint64_t index = LittleEndian(4);
    if (cut_ || index >= list.size()) return Fault("refers to an object that it does not have");
    return list[index];
  }

  absl::StatusOr<const Object*> Next(int depth) {
    if (depth > kMaxObjectDepth) return Fault("is nested too deep");
    const uint64_t first = LittleEndian(1);
    const char code = static_cast<char>(first & ~uint64_t{kReferable});
    if (code == 'r') return Earlier(referable_);
    if (code == 'R') return Earlier(interned_);  // Python 2.
    Object& object =
        objects_.emplace_back(Object{.items = std::pmr::vector<const Object*>(&memory_)});
    if ((first & kReferable) != 0) referable_.push_back(&object);
    if (code == 't') interned_.push_back(&object);
    if (code == '(' || code == ')') {
      object.kind = Object::Kind::kTuple;
      for (uint64_t count = LittleEndian(code == '(' ? 4 : 1); count > 0; --count)
        RETURN_IF_ERROR(AddItem(object, depth));
    } else if (code == '{') {
      object.kind = Object::Kind::kDictionary;
      // A key is never the code that ends the dictionary.
      while (object.items.size() % 2 != 0 || bytes_.substr(at_, 1) != "0")
        RETURN_IF_ERROR(AddItem(object, depth));
      Bytes(1);
    } else if (code == 'c') {
      RETURN_IF_ERROR(ReadCode(object, depth));
    } else if (!ReadNumber(code, object) && !ReadString(code, object) && code != 'N' &&
               code != 'T' && code != 'F') {
      return Fault("has an object of a type that no profile has");
    }
    if (cut_) return Fault("");
    return &object;
  }

  // The module `profile` puts the code that it ran where a name belongs. Since Python 3.11 that is
  // five numbers and eight objects, a line, and two more objects. It is read as its name.
  absl::Status ReadCode(Object& object, int depth) {
    constexpr int kName = 6;
    Object parts;
    Bytes(5 * sizeof(int32_t));
    for (int part = 0; part < 10; ++part) {
      if (part == 8) Bytes(sizeof(int32_t));
      RETURN_IF_ERROR(AddItem(parts, depth));
    }
    object.kind = Object::Kind::kString;
    object.text = parts.items[kName]->text;
    return absl::OkStatus();
  }

  absl::Status AddItem(Object& container, int depth) {
    ASSIGN_OR_RETURN(const Object* item, Next(depth + 1));
    container.items.push_back(item);
    return memory_.Check();
  }

  bool ReadNumber(char code, Object& object) {
    if (code == 'i') {
      object.number = static_cast<int32_t>(LittleEndian(4));
    } else if (code == 'I') {
      object.number = static_cast<double>(static_cast<int64_t>(LittleEndian(8)));
    } else if (code == 'g') {
      object.number = std::bit_cast<double>(LittleEndian(8));
    } else if (code == 'f') {
      if (!absl::SimpleAtod(Bytes(LittleEndian(1)), &object.number)) return false;
    } else if (code == 'l') {
      object.number = ReadLong();
    } else {
      return false;
    }
    object.kind = Object::Kind::kNumber;
    return true;
  }

  // A count of digits, which has the number's sign, then digits of 15 bits, lowest first.
  double ReadLong() {
    const int64_t count = static_cast<int32_t>(LittleEndian(4));
    double value = 0;
    double place = count < 0 ? -1 : 1;
    for (int64_t left = std::abs(count); left > 0 && !cut_; --left, place *= 1 << 15)
      value += static_cast<double>(LittleEndian(2)) * place;
    return value;
  }

  bool ReadString(char code, Object& object) {
    const bool is_short = code == 'z' || code == 'Z';
    if (!is_short && absl::string_view("aAust").find(code) == absl::string_view::npos) return false;
    object.kind = Object::Kind::kString;
    object.text = Bytes(LittleEndian(is_short ? 1 : 4));
    return true;
  }

  const absl::string_view bytes_;
  MemoryBudget& memory_;
  size_t at_ = 0;
  bool cut_ = false;
  std::pmr::deque<Object> objects_{&memory_};
  std::pmr::vector<const Object*> referable_{&memory_}, interned_{&memory_};
};

}  // namespace

absl::StatusOr<std::pmr::deque<Object>> Unmarshal(absl::string_view bytes, MemoryBudget& memory) {
  return Unmarshaller(bytes, memory).Run();
}

}  // namespace profconv::pstats
