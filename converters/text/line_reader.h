// The lines of a text, repaired, with their original numbers and any amount of look-ahead.

#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "converters/base/diagnostics.h"
#include "converters/io/input.h"
#include "converters/text/repair/kinds.h"
#include "converters/text/repair/paste_repair.h"
#include "converters/text/ring.h"

namespace profconv {

struct Line {
  absl::string_view text;  // Without its end, and without blanks before that.
  int64_t number = 0;      // In the input, from 1. Lines that were flattened to one share theirs.
  bool unterminated = false;  // The input ends here with no line end: the line may be cut short.
};

class LineReader {
 public:
  // `is_record` protects clean records from repair: see repair/evidence.h.
  explicit LineReader(Input& input, repair::RecordTest is_record = nullptr,
                      MemoryBudget* budget = nullptr)
      : input_(input), repair_(std::move(is_record)), charge_(budget) {}

  // The line `ahead` after the current one, or null past the end. The line and its text last until
  // Advance() passes it.
  const Line* Peek(size_t ahead = 0) {
    ++peeks_;
    while (ahead >= lines_.size()) {
      if (!ReadLine()) return nullptr;
    }
    Entry& entry = lines_[ahead];
    return unwanted_.empty() ? &entry.line : WithoutUnwantedRepairs(entry);
  }

  // The same line's text, which past the end is empty.
  absl::string_view Text(size_t ahead = 0) {
    const Line* line = Peek(ahead);
    return line != nullptr ? line->text : absl::string_view();
  }

  void Advance(size_t count = 1) {
    for (; count > 0 && Peek() != nullptr; --count, ++passed_) {
      last_number_ = lines_.front().line.number;
      if (charges_passed_) passed_bytes_ += kRowBytes + lines_.front().line.text.size();
      if (lines_.front().suspect) Retire(lines_.front());
      lines_.Pop();
    }
  }

  // How often a line has been looked at.
  int64_t peeks() const { return peeks_; }

  // How many lines have been passed, and the number of the last.
  int64_t passed() const { return passed_; }
  int64_t last_number() const { return last_number_; }
  // To a reader, a failure to read looks like the end of the text. This is that failure.
  const absl::Status& status() const { return status_; }

  // From now on, lines are shown without these repairs.
  void set_unwanted_repairs(Repairs kinds) { unwanted_ = kinds; }
  // Takes the count of the repairs that were made to the lines passed since the last call, and
  // reports it if there are `diagnostics`.
  void TakeRepairs(Diagnostics* diagnostics) {
    if (std::exchange(has_repairs_, false)) ReportRepairs(diagnostics);
  }

  // While this is on, each line that is passed is charged to the budget as a row that a reader
  // keeps. The charge lasts until it is released.
  void ChargePassedLines(bool on) { charges_passed_ = on; }
  void ReleasePassedLines() { passed_bytes_ = 0; }

  // Gives the raw bytes from the current line on back to the input, for code that reads blocks.
  // Returns that line's number. Returns 0, and does nothing, if a line ahead has gone through
  // repair.
  int64_t HandOver();
  // Goes on after `lines` lines, of which the last was `last_line`, have been read from the input
  // by other code. The `empty` ones between records do not count as passed, as they are no part of
  // a section's size.
  void TakeBack(int64_t lines, int64_t empty, absl::string_view last_line);
  Input& input() { return input_; }

 private:
  static constexpr size_t kRowBytes = 256;  // About what a parsed row takes beside its text.

  struct Entry {
    Line line;
    absl::string_view
        raw;  // The line in its chunk. Null if repair made it of several, or split it.
    Repairs repairs;
    bool suspect = false;  // It went through repair, whether or not that changed it.
    std::string repaired;
    std::unique_ptr<Entry> spared;  // The same line with fewer repairs, once that was asked for.
  };
  struct RepairCount {
    int64_t lines = 0;
    int64_t first = 0;
  };
  // Whole lines of the input, but for the input's last.
  struct Chunk {
    std::string bytes;
    int64_t first_number;
  };

  bool ReadLine();
  bool ReadChunk();
  absl::string_view FollowingText();
  const Line* WithoutUnwantedRepairs(Entry& entry) const;
  void CountRepairs(const Entry& entry);
  void Retire(Entry& entry);
  void ReportRepairs(Diagnostics* diagnostics);

  Input& input_;
  PasteRepair repair_;
  std::deque<Chunk> chunks_;
  absl::string_view unsplit_;  // The rest of the last chunk.
  Ring<Entry> lines_;
  std::string scratch_;
  absl::string_view previous_;  // The raw line before the next one: in a chunk, or else in:
  std::string kept_previous_;
  std::string following_;  // For FollowingText().
  Repairs unwanted_;
  std::array<RepairCount, kRepairKinds> repair_counts_;
  bool has_repairs_ = false;
  int64_t next_number_ = 1;
  int64_t passed_ = 0;
  int64_t peeks_ = 0;
  int64_t last_number_ = 0;
  bool unterminated_ = false;
  MemoryCharge charge_;
  bool charges_passed_ = false;
  size_t passed_bytes_ = 0;
  size_t chunk_bytes_ = 0;
  absl::Status status_;
};

}  // namespace profconv
