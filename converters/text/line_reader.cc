#include "converters/text/line_reader.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/text/words.h"

namespace profconv {
namespace {

constexpr size_t kChunkBytes = size_t{32} << 10;

}  // namespace

bool LineReader::ReadLine() {
  while (!repair_.Next(scratch_)) {
    if (unsplit_.empty() && !ReadChunk()) {
      repair_.Flush();
      if (repair_.Next(scratch_)) break;
      return false;
    }
    const char* raw = unsplit_.data();
    const absl::string_view text = TakeLine(unsplit_);
    unterminated_ = unsplit_.empty() && chunks_.back().bytes.back() != '\n';
    const int64_t number = next_number_++;
    if (!repair_.active() && !NeedsRepair(text)) {
      lines_.push_back({{text, number, unterminated_}, raw, {}});
      return true;
    }
    repair_.Feed(text, number);
  }
  Entry& entry = lines_.emplace_back();
  entry.repaired.swap(scratch_);
  entry.line = {entry.repaired, repair_.number(), unterminated_ && !repair_.has_next()};
  return true;
}

bool LineReader::ReadChunk() {
  const int64_t oldest = lines_.empty() ? next_number_ : lines_.front().line.number;
  while (chunks_.size() > 1 && chunks_[1].first_number <= oldest) {
    chunk_bytes_ -= chunks_.front().bytes.size();
    chunks_.pop_front();
  }
  status_.Update(charge_.Set(passed_bytes_ + chunk_bytes_ + lines_.size() * sizeof(Entry)));

  for (size_t size = kChunkBytes; status_.ok(); size = std::min(size * 4, kMaxLineBytes + 1)) {
    const absl::StatusOr<absl::string_view> bytes = input_.Peek(size);
    status_ = bytes.status();
    if (!bytes.ok() || bytes->empty()) break;
    const size_t whole = bytes->size() < size ? bytes->size() : bytes->rfind('\n') + 1;
    if (whole > 0) {
      unsplit_ =
          chunks_.emplace_back(Chunk{std::string(bytes->substr(0, whole)), next_number_}).bytes;
      chunk_bytes_ += whole;
      input_.Skip(whole);
      return true;
    }
    if (size > kMaxLineBytes) {
      status_ = InputError(next_number_,
                           absl::StrCat("the line is longer than ", kMaxLineBytes >> 20, " MiB"));
    }
  }
  return false;
}

int64_t LineReader::HandOver() {
  const auto is_raw = [](const Entry& entry) { return entry.raw != nullptr; };
  if (Peek() == nullptr || repair_.active() || !std::all_of(lines_.begin(), lines_.end(), is_raw)) {
    return 0;
  }
  next_number_ = lines_.front().line.number;
  for (; chunks_.back().first_number > next_number_; chunks_.pop_back()) {
    input_.Unread(chunks_.back().bytes);
  }
  const absl::string_view bytes = chunks_.back().bytes;
  input_.Unread(bytes.substr(lines_.front().raw - bytes.data()));
  lines_.clear();
  chunks_.clear();
  chunk_bytes_ = 0;
  unsplit_ = {};
  return next_number_;
}

void LineReader::TakeBack(int64_t lines, int64_t empty) {
  next_number_ += lines;
  passed_ += lines - empty;
  last_number_ = next_number_ - 1;
}

}  // namespace profconv
