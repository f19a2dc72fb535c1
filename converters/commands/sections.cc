#include "converters/commands/sections.h"

#include <map>
#include <string>
#include <utility>

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converters/base/status.h"
#include "converters/transforms/merge.h"

namespace profconv {
namespace {

// The format whose readable sections have the most lines. Reports the other formats.
std::string ChooseFormatToMerge(const std::vector<Section>& sections, Diagnostics& diagnostics) {
  std::map<std::string, int64_t> lines;
  for (const Section& section : sections)
    lines[section.format->name] +=
        section.status.ok() ? section.last_line - section.first_line + 1 : 0;
  std::string largest = lines.begin()->first;
  for (const auto& [format, count] : lines) {
    if (count > lines[largest]) largest = format;
  }
  std::vector<std::string> others;
  for (const auto& entry : lines) {
    if (entry.first != largest) others.push_back("--from " + entry.first);
  }
  if (!others.empty()) {
    diagnostics.Report(Code::kOtherSections,
                       absl::StrCat("read only the ", largest, " sections; ",
                                    absl::StrJoin(others, " or "), " picks others"));
  }
  return largest;
}

}  // namespace

std::vector<SectionProfile> TakeSections(ReadResult& result) {
  std::vector<SectionProfile> sections;
  for (const Section& section : result.sections) {
    SectionProfile& taken = sections.emplace_back();
    taken.number = sections.size();
    taken.format = section.format;
    if (!section.status.ok()) taken.profile = section.status;
  }
  result.others.push_back(
      {result.chosen, std::exchange(result.profile, {}), std::exchange(result.diagnostics, {})});
  for (ReadResult::Other& other : std::exchange(result.others, {})) {
    sections[other.index].profile = std::move(other.profile);
    sections[other.index].diagnostics = std::move(other.diagnostics);
  }
  return sections;
}

absl::Status InSection(const SectionProfile& section, const absl::Status& status) {
  if (status.ok()) return status;
  absl::Status named(status.code(),
                     absl::StrCat("section ", section.number, ": ", status.message()));
  status.ForEachPayload(
      [&](absl::string_view key, const absl::Cord& value) { named.SetPayload(key, value); });
  return named;
}

absl::Status MergeSections(const Plan& plan, const InputFile& file, ReadResult& result,
                           MemoryBudget& memory) {
  std::vector<SectionProfile> sections = TakeSections(result);
  const std::string format = ChooseFormatToMerge(result.sections, result.diagnostics);
  Merger merger(plan.merge);
  size_t merged = 0;
  for (SectionProfile& section : sections) {
    if (section.format->name != format) continue;
    if (!section.profile.ok() && plan.options.keep_going) {
      result.diagnostics.Report(Code::kSkippedInput, "left out a section that cannot be read",
                                result.sections[section.number - 1].first_line);
      continue;
    }
    const auto add = [&]() -> absl::Status {
      RETURN_IF_ERROR(section.profile.status());
      RETURN_IF_ERROR(plan.on_input.Run({*section.profile, section.diagnostics, memory, &file}));
      return merger.Add(*std::move(section.profile));
    };
    RETURN_IF_ERROR(InSection(section, add()));
    result.diagnostics.Append(section.diagnostics);
    if (merged++ == 0) result.chosen = section.number - 1;
  }
  ASSIGN_OR_RETURN(result.profile, std::move(merger).Finish(result.diagnostics));
  if (merged > 1) WarnOfAddedShares(result.profile, result.diagnostics);
  return absl::OkStatus();
}

}  // namespace profconv
