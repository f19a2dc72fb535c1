#include "converters/engine/section_list.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converters/base/status.h"
#include "converters/engine/claim_check.h"
#include "converters/model/meaning.h"
#include "converters/model/validator.h"

namespace profconv {
namespace {

constexpr size_t kSectionsNamed = 3;

// What every reader's result goes through.
absl::Status Accept(OpenSection& open, Profile& profile) {
  const std::string& format = open.section.format->name;
  if (profile.sample_count() == 0) {
    return NoSamplesError(open.section.first_line,
                          absl::StrCat("the ", format, " profile has no samples"));
  }
  RETURN_IF_ERROR(Validate(profile.data()));
  CheckClaims(profile, open.claims, open.diagnostics);
  if (profile.metadata().source_format() == 0)
    profile.mutable_metadata().set_source_format(profile.AddString(format));
  if (open.diagnostics.Count(Code::kDamagedRecord) > 0)
    profile.mutable_metadata().set_incomplete(true);
  InferMeaning(profile);
  return open.context.detail.stated_totals ? AddStatedTotals(open.claims, profile)
                                           : absl::OkStatus();
}

}  // namespace

OpenSection::OpenSection(const Format& format, bool forced, const ReadOptions& options,
                         MemoryBudget& memory)
    : section{&format},
      context{.detail = options.detail,
              .forced = forced,
              .named = forced || format.HasInputExtension(options.path),
              .threads = options.blocks.ThreadCount(),
              .path = options.path,
              .only_type = options.only_type,
              .options = options.format_options,
              .diagnostics = diagnostics,
              .claims = claims,
              .memory = memory,
              .host = *options.host} {}

void SectionList::Add(OpenSection& open, absl::StatusOr<Profile> profile) {
  Section section = open.section;
  section.status = profile.ok() ? Accept(open, *profile) : profile.status();
  Diagnostics diagnostics = std::exchange(open.diagnostics, {});
  open.claims.clear();
  if (IsNoSamples(section.status)) return no_samples_.Update(section.status);

  const size_t index = result_.sections.size();
  if (IsWanted(open)) {
    result_.chosen = index;
    result_.profile = profile.ok() ? *std::move(profile) : Profile();
    result_.diagnostics = std::move(diagnostics);
    chosen_size_ =
        open.refresh && chosen_is_refresh_ ? std::max(open.size, chosen_size_) : open.size;
    chosen_is_incidental_ = open.incidental;
    chosen_is_refresh_ = open.refresh;
  } else if (wanted_ == ReadOptions::kEverySection && section.status.ok() && charge_status_.ok()) {
    charge_status_ = charge_.Add(sizeof(ReadResult::Other) + 2 * profile->RowBytes());
    result_.others.push_back({index, *std::move(profile), std::move(diagnostics)});
  }
  result_.sections.push_back(std::move(section));
}

bool SectionList::IsWanted(const OpenSection& open) const {
  const std::vector<Section>& earlier = result_.sections;
  if (wanted_ == ReadOptions::kEverySection)
    return earlier.empty() || !earlier[result_.chosen].status.ok();
  if (wanted_ > 0) return std::ssize(earlier) + 1 == wanted_;
  if (earlier.empty()) return true;
  if (open.incidental != chosen_is_incidental_) return chosen_is_incidental_;
  return open.size > chosen_size_ || (open.refresh && chosen_is_refresh_);
}

absl::StatusOr<ReadResult> SectionList::Finish() && {
  const std::vector<Section>& sections = result_.sections;
  if (sections.empty()) return no_samples_;
  if (wanted_ > std::ssize(sections)) {
    return InputError(
        absl::StrCat("there is no section ", wanted_, ": the input has ", sections.size()));
  }
  RETURN_IF_ERROR(charge_status_);
  RETURN_IF_ERROR(sections[result_.chosen].status);
  if (wanted_ == 0 && sections.size() > 1) ReportOtherSections();
  return std::move(result_);
}

void SectionList::ReportOtherSections() {
  std::vector<std::string> others;
  for (size_t i = 0; i < result_.sections.size() && others.size() < kSectionsNamed; ++i) {
    if (i == result_.chosen) continue;
    const Section& section = result_.sections[i];
    others.push_back(absl::StrCat(i + 1, " (", section.format->name,
                                  section.status.ok() ? ")" : ", unreadable)"));
  }
  const bool has_more = others.size() + 1 < result_.sections.size();
  const std::string message = absl::StrCat(
      "read section ", result_.chosen + 1, " of ", result_.sections.size(), "; --section picks ",
      absl::StrJoin(others, ", "), has_more ? "; `profconv info` lists all" : "");
  result_.diagnostics.Report(Code::kOtherSections, message,
                             result_.sections[result_.chosen].first_line);
}

}  // namespace profconv
