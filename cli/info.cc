#include "cli/info.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/messages.h"
#include "converters/base/escape.h"
#include "converters/commands/inputs.h"

namespace profconv::cli {
namespace {

using Lines = std::vector<std::string>;

std::string TotalOf(const Profile& profile, int type) {
  return FormatValue(profile.Total(type), profile.type(type).decimals());
}

std::string DefaultValue(const Profile& profile, int64_t value) {
  return FormatValue(value, profile.type(profile.default_type()).decimals());
}

void AppendPart(absl::string_view title, const Lines& lines, std::string& text) {
  if (!lines.empty())
    absl::StrAppend(&text, "\n", title, "\n  ", absl::StrJoin(lines, "\n  "), "\n");
}

Lines SectionLines(const ReadResult& reading) {
  Lines lines;
  for (const Section& section : reading.sections) {
    std::string line = absl::StrCat(lines.size() + 1, "  ", section.format->name);
    if (section.first_line > 0)
      absl::StrAppend(&line, ", lines ", section.first_line, " to ", section.last_line);
    if (!section.status.ok()) absl::StrAppend(&line, ", unreadable: ", section.status.message());
    lines.push_back(lines.size() == reading.chosen ? line + " (shown)" : line);
  }
  return lines;
}

Lines TypeLines(const Profile& profile) {
  Lines lines;
  for (int type = 0; type < profile.type_count(); ++type) {
    const bool exact = profile.type(type).accuracy() == ir::SampleType::EXACT;
    lines.push_back(absl::StrCat(Printable(profile.type_name(type)), ": ", TotalOf(profile, type),
                                 " ", Printable(profile.type_unit(type)), exact ? "" : ", ",
                                 exact ? "" : AccuracyName(profile.type(type)),
                                 type == profile.default_type() ? " (default)" : ""));
  }
  return lines;
}

Lines FactLines(const Inspection& inspection) {
  const Profile& profile = inspection.input_read.profile;
  Lines lines;
  if (const int64_t duration = profile.metadata().duration_nanos(); duration != 0)
    lines.push_back(absl::StrCat("duration: ", FormatValue(duration, 9), " s"));
  for (const ir::DeclaredCount& count : profile.metadata().declared())
    lines.push_back(absl::StrCat(Printable(profile.string(count.name())), ": ", count.count()));
  for (const auto& [key, values] : inspection.labels) {
    lines.push_back(
        absl::StrCat("label ", Printable(key), ": ", values, values == 1 ? " value" : " values"));
  }
  return lines;
}

Lines FunctionLines(const Profile& profile, const std::vector<FunctionWeight>& functions) {
  if (functions.empty()) return {};
  // In a difference, the weights may cancel out.
  double whole = 0;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample)
    whole += static_cast<double>(std::abs(profile.value(sample, profile.default_type())));
  int width = 5;
  for (const FunctionWeight& function : functions) {
    for (const int64_t value : {function.self, function.total})
      width = std::max(width, static_cast<int>(DefaultValue(profile, value).size()));
  }
  const auto cell = [&](int64_t value) {
    return absl::StrFormat("%*s %6.2f%%  ", width, DefaultValue(profile, value),
                           100 * static_cast<double>(value) / whole);
  };
  Lines lines{absl::StrFormat("%*s%10s%*s%10sfunction", width, "self", "", width, "total", "")};
  for (const FunctionWeight& function : functions)
    lines.push_back(cell(function.self) + cell(function.total) + Printable(function.name));
  return lines;
}

}  // namespace

std::string InfoText(const Inspection& inspection) {
  const ReadResult& reading = inspection.input_read;
  const Profile& profile = reading.profile;
  std::string text =
      absl::StrCat(Printable(InputName(inspection.input)), ": ", reading.format().name, "\n");
  AppendPart("Sections", SectionLines(reading), text);
  AppendPart("Sample types", TypeLines(profile), text);
  AppendPart("Recording", FactLines(inspection), text);
  AppendPart("Top by self", FunctionLines(profile, inspection.top_self), text);
  AppendPart("Top by total", FunctionLines(profile, inspection.top_total), text);
  Lines diagnostics;
  for (const Diagnostic& diagnostic : reading.diagnostics.all())
    diagnostics.push_back(DiagnosticLine(InputName(inspection.input), diagnostic));
  AppendPart("Diagnostics", diagnostics, text);
  return text;
}

}  // namespace profconv::cli
