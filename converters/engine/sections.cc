#include "converters/engine/sections.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/engine/section_list.h"
#include "converters/text/gap.h"
#include "converters/text/line_reader.h"
#include "converters/text/words.h"

namespace profconv {
namespace {

// A section of text while it is being read.
struct TextSection : OpenSection {
  TextSection(const Format& format, bool forced, const ReadOptions& options, MemoryBudget& memory)
      : OpenSection(format, forced, options, memory),
        traits(std::get<TextReader>(format.reader)),
        reader(traits.open(context)),
        driver(*reader, options.blocks) {}

  const TextReader& traits;
  std::unique_ptr<SectionReader> reader;
  BlockDriver driver;
};

class Scanner {
 public:
  Scanner(Input& input, const Format* only, const ReadOptions& options, MemoryBudget& memory)
      : only_(only),
        options_(options),
        memory_(memory),
        lines_(
            input, [this](absl::string_view line) { return IsRecord(line); }, &memory),
        sections_(options, memory),
        opened_(&memory) {
    for (const Format& format : options.formats->formats()) {
      const auto* reader = std::get_if<TextReader>(&format.reader);
      if (reader != nullptr && (only == nullptr || only == &format))
        candidates_.push_back({&format, reader});
    }
    for (size_t index = 0; index < std::min(candidates_.size(), kMostCandidates); ++index) {
      const TextReader& reader = *candidates_[index].reader;
      const uint64_t bit = uint64_t{1} << index;
      if (reader.first_bytes.empty() && reader.last_bytes.empty()) for_any_byte_ |= bit;
      for (const char byte : reader.first_bytes) by_first_byte_[static_cast<uint8_t>(byte)] |= bit;
      for (const char byte : reader.last_bytes) by_last_byte_[static_cast<uint8_t>(byte)] |= bit;
    }
  }

  absl::StatusOr<ReadResult> Run() && {
    if (candidates_.size() > kMostCandidates)
      return absl::InternalError("there are too many text formats");
    while (const Line* line = lines_.Peek()) {
      if (line->text.empty() || !ReadAtLine()) {
        has_binary_ |= absl::StrContains(line->text, '\0');
        gap_.Add(*line);
        lines_.Advance();
        lines_.TakeRepairs(nullptr);  // Only repairs to a profile's own lines are of interest.
      }
      RETURN_IF_ERROR(fatal_);
    }
    RETURN_IF_ERROR(lines_.status());
    CloseSection();
    if (sections_.empty()) return NothingFound();
    ASSIGN_OR_RETURN(ReadResult result, std::move(sections_).Finish());
    result.diagnostics.Append(of_text_);
    return result;
  }

 private:
  static constexpr size_t kMostCandidates = 64;

  struct Candidate {
    const Format* format;
    const TextReader* reader;
    int64_t peeks_in_vain = 0;
  };

  // A format looks ahead to judge a line. In text that nearly fits it, such as indented XML, that
  // can be thousands of lines for each line. So each format has an allowance of looks that find
  // nothing, and is not asked while it has used that up. The time then stays linear.
  template <typename Question>
  bool AskWithinAllowance(int64_t& peeks_in_vain, const Question& is_yours) {
    constexpr int64_t kPeeksAtStart = 1 << 20;
    constexpr int64_t kPeeksPerLine = 32;
    if (peeks_in_vain > kPeeksAtStart + kPeeksPerLine * lines_.passed()) return false;
    const int64_t before = lines_.peeks();
    if (is_yours()) return true;
    peeks_in_vain += lines_.peeks() - before;
    return false;
  }

  bool IsRecord(absl::string_view line) const {
    return std::any_of(candidates_.begin(), candidates_.end(), [&](const Candidate& candidate) {
      return candidate.reader->is_record != nullptr && candidate.reader->is_record(line);
    });
  }

  // False if the current line belongs to no profile.
  bool ReadAtLine() {
    const int64_t passed = lines_.passed();
    if (open_.has_value()) lines_.set_unwanted_repairs(open_->traits.unwanted_repairs);
    if (open_.has_value() && AskWithinAllowance(continued_in_vain_, [&] {
          return open_->reader->Continues(lines_, gap_);
        })) {
      ReadFurtherBlock();
    } else if (const Candidate* found = Detect()) {
      CloseSection();
      // Each section takes a while to set up and to check, however little it holds.
      constexpr size_t kBytesPerSection = size_t{32} << 10;
      fatal_.Update(opened_.Add(kBytesPerSection));
      open_.emplace(*found->format, only_ != nullptr, options_, memory_);
      open_->section.first_line = lines_.Peek()->number;
      lines_.set_unwanted_repairs(open_->traits.unwanted_repairs);
      ReadBlock();
    } else {
      return false;
    }
    lines_.set_unwanted_repairs({});
    open_->size += lines_.passed() - passed;
    open_->section.last_line = lines_.last_number();
    gap_ = {};
    // A section that has failed is read on to find its end, but not past the memory limit.
    if (!open_->section.status.ok() && !memory_.Check().ok()) fatal_.Update(open_->section.status);
    return true;
  }

  void ReadFurtherBlock() {
    if (gap_.other_lines == 0 && gap_.prompts == 0 && gap_.comments.empty()) {
      const absl::StatusOr<bool> read = open_->driver.Offer(lines_, open_->section.status);
      fatal_ = read.status();
      if (read.ok() && !*read) ReadBlock();
      return;
    }
    ReadBlock();
    if (!gap_.reported) NoteGap();
  }

  void ReadBlock() {
    const int64_t passed = lines_.passed();
    lines_.ChargePassedLines(!open_->traits.streams);
    open_->section.status.Update(open_->reader->Read(lines_, gap_));
    if (lines_.passed() == passed) lines_.Advance();
    lines_.ChargePassedLines(false);
    lines_.TakeRepairs(&open_->diagnostics);
  }

  // The format that is surest that a section starts at the current line, if any is sure enough.
  const Candidate* Detect() {
    lines_.set_unwanted_repairs({});
    const absl::string_view repaired = TrimLeft(lines_.Text());
    const Candidate* best = nullptr;
    Match best_match = Match::kNo;
    for (uint64_t left = for_any_byte_ | by_first_byte_[static_cast<uint8_t>(repaired.front())] |
                         by_last_byte_[static_cast<uint8_t>(repaired.back())];
         left != 0; left &= left - 1) {
      Candidate& candidate = candidates_[std::countr_zero(left)];
      const TextReader& reader = *candidate.reader;
      if (reader.unwanted_repairs.empty() && reader.may_start != nullptr &&
          !reader.may_start(repaired))
        continue;
      Match match = Match::kNo;
      AskWithinAllowance(candidate.peeks_in_vain,
                         [&] { return (match = Ask(reader)) > Match::kPossible; });
      if (match > best_match && (match > Match::kPossible || IsNamed(*candidate.format))) {
        best = &candidate;
        best_match = match;
      }
    }
    return best;
  }

  Match Ask(const TextReader& reader) {
    if (reader.unwanted_repairs.empty()) return reader.detect(lines_, gap_);
    lines_.set_unwanted_repairs(reader.unwanted_repairs);
    const bool may_start = reader.may_start == nullptr || reader.may_start(TrimLeft(lines_.Text()));
    const Match match = may_start ? reader.detect(lines_, gap_) : Match::kNo;
    lines_.set_unwanted_repairs({});
    return match;
  }

  // An extension speaks only for a file that starts with the profile.
  bool IsNamed(const Format& format) const {
    return only_ != nullptr ||
           (gap_.at_start && gap_.other_lines == 0 && format.HasInputExtension(options_.path));
  }

  void NoteGap() {
    of_text_.Report(Code::kOtherText, "passed over a line of other text", gap_.first_number,
                    gap_.first, gap_.other_lines + gap_.prompts);
  }

  void CloseSection() {
    NoteGap();
    if (!open_.has_value()) return;
    const absl::Status status = open_->section.status;
    absl::StatusOr<Profile> profile = status.ok() ? open_->reader->Finish(gap_) : status;
    open_->incidental = open_->traits.incidental;
    open_->refresh = open_->reader->IsRefresh();
    sections_.Add(*open_, std::move(profile));
    open_.reset();
    lines_.ReleasePassedLines();
  }

  absl::Status NothingFound() const {
    if (has_binary_)
      return NoSamplesError(
          0, "no profile found: this is binary data in no format that `profconv formats` lists");
    std::string cause =
        absl::StrCat("no ", only_ != nullptr ? only_->name + " " : "", "profile found");
    if (gap_.other_lines > 0)
      absl::StrAppend(&cause, " in the text that starts ", Quoted(gap_.first));
    if (absl::StartsWith(gap_.first, "{") || absl::StartsWith(gap_.last, "}")) {
      absl::StrAppend(&cause, "; JSON is read only if it is one document, with nothing around it");
    }
    return NoSamplesError(gap_.first_number, cause);
  }

  const Format* only_;
  const ReadOptions& options_;
  MemoryBudget& memory_;
  std::vector<Candidate> candidates_;
  // Each has a bit for each candidate.
  std::array<uint64_t, 256> by_first_byte_{}, by_last_byte_{};
  uint64_t for_any_byte_ = 0;

  Diagnostics of_text_;  // What concerns no section.
  LineReader lines_;
  Gap gap_{.at_start = true};
  std::optional<TextSection> open_;
  int64_t continued_in_vain_ = 0;  // As Candidate::peeks_in_vain, for the open sections.
  absl::Status fatal_;
  SectionList sections_;
  MemoryCharge opened_;

  // For the message if nothing is found.

  bool has_binary_ = false;
};

}  // namespace

absl::StatusOr<ReadResult> ReadSections(Input& input, const Format* only,
                                        const ReadOptions& options, MemoryBudget& memory) {
  return Scanner(input, only, options, memory).Run();
}

}  // namespace profconv
