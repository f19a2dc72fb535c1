#include "converters/engine/sections.h"

#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/text/gap.h"
#include "converters/text/line_reader.h"

namespace profconv {
namespace {

constexpr size_t kSectionsNamed = 6;

// A section while it is being read.
struct OpenSection {
  OpenSection(const Format& format, int64_t first_line, bool forced, const ReadOptions& options)
      : section{&format, first_line},
        context{options.detail, forced, options.graph, diagnostics},
        reader(format.text_reader.open(context)),
        driver(*reader, options.blocks) {}

  Section section;
  Diagnostics diagnostics;
  ReadContext context;
  std::unique_ptr<SectionReader> reader;
  BlockDriver driver;
  int64_t size = 0;  // In lines.
};

class Scanner {
 public:
  Scanner(Input& input, const Format* only, const ReadOptions& options)
      : only_(only), options_(options), lines_(input, repairs_) {}

  absl::StatusOr<ReadResult> Run() {
    while (const Line* line = lines_.Peek()) {
      if (line->text.empty() || !ReadAtLine()) {
        has_binary_ |= absl::StrContains(line->text, '\0');
        gap_.Add(*line);
        lines_.Advance();
      }
      RETURN_IF_ERROR(fatal_);
    }
    RETURN_IF_ERROR(lines_.status());
    CloseSection();
    return Result();
  }

 private:
  // False if the current line belongs to no profile.
  bool ReadAtLine() {
    const int64_t passed = lines_.passed();
    if (open_.has_value() && open_->reader->Continues(lines_, gap_)) {
      const bool adjacent = gap_.other_lines == 0 && gap_.comments.empty();
      const absl::StatusOr<bool> read = adjacent ? open_->driver.Offer(lines_) : false;
      fatal_ = read.status();
      if (read.ok() && !*read) ReadBlock();
    } else if (const Format* format = Detect()) {
      CloseSection();
      open_.emplace(*format, lines_.Peek()->number, only_ != nullptr, options_);
      ReadBlock();
    } else {
      return false;
    }
    open_->size += lines_.passed() - passed;
    open_->section.last_line = lines_.last_number();
    gap_ = {};
    return true;
  }

  void ReadBlock() {
    const int64_t passed = lines_.passed();
    open_->section.status.Update(open_->reader->Read(lines_, gap_));
    if (lines_.passed() == passed) lines_.Advance();
  }

  const Format* Detect() {
    if (only_ != nullptr)
      return only_->text_reader.detect(lines_, gap_) != Match::kNo ? only_ : nullptr;
    const Format* best = nullptr;
    Match best_match = Match::kPossible;
    for (const Format& format : options_.formats->formats()) {
      const Match match =
          format.text_reader.detect ? format.text_reader.detect(lines_, gap_) : Match::kNo;
      if (match == Match::kPossible && possible_.format == nullptr)
        possible_ = {&format, lines_.Peek()->number};
      if (match <= best_match) continue;
      best = &format;
      best_match = match;
    }
    return best;
  }

  // Only the profile that is chosen so far is kept.
  void CloseSection() {
    repairs_.Report(Code::kOtherText, "passed over a line of other text", gap_.first_number,
                    gap_.first, gap_.other_lines);
    if (!open_.has_value()) return;
    Section& section = open_->section;
    absl::StatusOr<Profile> profile =
        section.status.ok() ? open_->reader->Finish(gap_) : section.status;
    section.status = profile.ok() ? Accept(section, *profile) : profile.status();
    if (IsNoSamples(section.status)) {
      no_samples_.Update(section.status);
    } else {
      const bool refresh = open_->reader->IsRefresh();
      const bool better = open_->size > chosen_size_ || (refresh && chosen_is_refresh_);
      if (options_.section > 0 ? std::ssize(result_.sections) + 1 == options_.section : better) {
        result_.chosen = result_.sections.size();
        result_.profile = profile.ok() ? *std::move(profile) : Profile();
        result_.diagnostics = std::move(open_->diagnostics);
        chosen_size_ = std::max(open_->size, chosen_size_);
        chosen_is_refresh_ = refresh;
      }
      result_.sections.push_back(section);
    }
    open_.reset();
  }

  absl::StatusOr<ReadResult> Result() {
    const std::vector<Section>& sections = result_.sections;
    if (sections.empty()) return no_samples_.ok() ? NothingFound() : no_samples_;
    if (options_.section > std::ssize(sections))
      return NoSuchSection(options_.section, sections.size());
    RETURN_IF_ERROR(sections[result_.chosen].status);
    if (options_.section == 0 && sections.size() > 1) ReportOtherSections();
    result_.diagnostics.Append(repairs_);
    return std::move(result_);
  }

  void ReportOtherSections() {
    std::string message = absl::StrCat("read section ", result_.chosen + 1, " of ",
                                       result_.sections.size(), "; --section picks another:");
    for (size_t i = 0, named = 0; i < result_.sections.size(); ++i) {
      if (i == result_.chosen) continue;
      if (++named > kSectionsNamed) {
        absl::StrAppend(&message, ", and more");
        break;
      }
      const Section& section = result_.sections[i];
      absl::StrAppend(&message, named > 1 ? ", " : " ", i + 1, " (", section.format->name,
                      " at line ", section.first_line, section.status.ok() ? ")" : ", unreadable)");
    }
    result_.diagnostics.Report(Code::kOtherSections, message,
                               result_.sections[result_.chosen].first_line);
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
    } else if (possible_.format != nullptr) {
      absl::StrAppend(&cause, "; if line ", possible_.first_line, " is ", possible_.format->name,
                      ", say so with --from");
    }
    return NoSamplesError(gap_.first_number, cause);
  }

  const Format* only_;
  const ReadOptions& options_;
  Diagnostics repairs_;  // And all else that concerns the whole text.
  LineReader lines_;
  Gap gap_{.at_start = true};
  std::optional<OpenSection> open_;
  absl::Status fatal_;

  ReadResult result_;
  int64_t chosen_size_ = 0;
  bool chosen_is_refresh_ = false;
  // For the message if nothing is found.
  absl::Status no_samples_;
  Section possible_;
  bool has_binary_ = false;
};

}  // namespace

absl::StatusOr<ReadResult> ReadSections(Input& input, const Format* only,
                                        const ReadOptions& options) {
  return Scanner(input, only, options).Run();
}

absl::Status NoSuchSection(int wanted, size_t count) {
  return InputError(absl::StrCat("there is no section ", wanted, ": the input has ", count));
}

}  // namespace profconv
