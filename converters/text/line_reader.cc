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
  absl::string_view raw;
  while (!repair_.has_next() || !repair_.Next(scratch_)) {
    if (unsplit_.empty() && !ReadChunk()) {
      repair_.Flush();
      if (repair_.Next(scratch_)) break;
      return false;
    }
    raw = TakeLine(unsplit_);
    const absl::string_view previous = std::exchange(previous_, raw);
    unterminated_ = unsplit_.empty() && chunks_.back().bytes.back() != '\n';
    const int64_t number = next_number_++;
    if (!repair_.active() && !NeedsRepair(raw)) {
      Entry& entry = lines_.Push();
      entry.line = {raw, number, unterminated_};
      entry.raw = raw;
      return true;
    }
    repair_.Feed({raw, number, previous, [&] { return FollowingText(); }});
  }
  Entry& entry = lines_.Push();
  entry.repaired.swap(scratch_);
  entry.line = {entry.repaired, repair_.number(), unterminated_ && !repair_.has_next()};
  entry.repairs = repair_.repairs();
  entry.suspect = true;
  const bool is_whole = !repair_.has_next() && !entry.repairs.Has(Repair::kQuotedPrintable);
  entry.raw = is_whole ? raw : absl::string_view();
  return true;
}

absl::string_view LineReader::FollowingText() {
  if (unsplit_.size() >= repair::kEvidenceBytes) return unsplit_.substr(0, repair::kEvidenceBytes);
  const absl::StatusOr<absl::string_view> more =
      input_.Peek(repair::kEvidenceBytes - unsplit_.size());
  status_.Update(more.status());
  return following_ = absl::StrCat(unsplit_, more.value_or(""));
}

const Line* LineReader::WithoutUnwantedRepairs(Entry& entry) const {
  const Repairs wanted = entry.repairs.Without(unwanted_);
  if (wanted == entry.repairs || entry.raw.data() == nullptr) return &entry.line;
  if (entry.spared == nullptr) entry.spared = std::make_unique<Entry>();
  Entry& spared = *entry.spared;
  if (!std::exchange(spared.suspect, true) || spared.repairs != wanted) {
    spared.repairs = wanted;
    spared.repaired = WithRepairs(entry.raw, wanted);
    spared.line = {spared.repaired, entry.line.number, entry.line.unterminated};
  }
  return &spared.line;
}

// Makes the entry of a line that went through repair ready for any later line.
void LineReader::Retire(Entry& entry) {
  constexpr size_t kMostKeptBytes = 1024;
  if (!entry.repairs.empty()) CountRepairs(entry);
  entry.repairs = {};
  entry.suspect = false;
  entry.spared.reset();
  if (entry.repaired.capacity() > kMostKeptBytes) std::string().swap(entry.repaired);
}

void LineReader::CountRepairs(const Entry& entry) {
  if (entry.line.text.empty()) return;  // Such as a time on a line of its own, which jstack prints.
  has_repairs_ = true;
  for (int kind = 0; kind < kRepairKinds; ++kind) {
    if (!entry.repairs.Without(unwanted_).Has(static_cast<Repair>(kind))) continue;
    if (repair_counts_[kind].lines++ == 0) repair_counts_[kind].first = entry.line.number;
  }
}

void LineReader::ReportRepairs(Diagnostics* diagnostics) {
  for (int kind = 0; kind < kRepairKinds; ++kind) {
    const RepairCount count = std::exchange(repair_counts_[kind], {});
    if (diagnostics == nullptr) continue;
    diagnostics->Report(Code::kRepaired, DescribeRepair(static_cast<Repair>(kind)), count.first, {},
                        count.lines);
  }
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
  if (Peek() == nullptr || repair_.active()) return 0;
  for (size_t ahead = 0; ahead < lines_.size(); ++ahead) {
    if (lines_[ahead].suspect) return 0;
  }
  next_number_ = lines_.front().line.number;
  for (; chunks_.back().first_number > next_number_; chunks_.pop_back()) {
    input_.Unread(chunks_.back().bytes);
  }
  const absl::string_view bytes = chunks_.back().bytes;
  input_.Unread(bytes.substr(lines_.front().raw.data() - bytes.data()));
  previous_ = {};  // The next line has passed as clean, so nothing will look before it.
  while (!lines_.empty()) lines_.Pop();
  chunks_.clear();
  chunk_bytes_ = 0;
  unsplit_ = {};
  return next_number_;
}

void LineReader::TakeBack(int64_t lines, int64_t empty, absl::string_view last_line) {
  previous_ = kept_previous_ = std::string(last_line);
  next_number_ += lines;
  passed_ += lines - empty;
  last_number_ = next_number_ - 1;
}

}  // namespace profconv
