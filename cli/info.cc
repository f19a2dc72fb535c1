#include "cli/info.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/messages.h"
#include "converters/base/escape.h"
#include "converters/base/path.h"
#include "converters/commands/inputs.h"
#include "converters/common/writing/function_tables.h"
#include "converters/model/units.h"

namespace profconv::cli {
namespace {

using Lines = std::vector<std::string>;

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
    const absl::string_view unit = profile.type_unit(type);
    const UnitSize size = SizeOfUnit(unit);
    const bool has_suffix = size.is_time() || size.is_memory() || unit == "ppm";
    const bool exact = profile.type(type).accuracy() == ir::SampleType::EXACT;
    const double total =
        InUnits(static_cast<double>(profile.Total(type)), profile.type(type).decimals());
    lines.push_back(absl::StrCat(Printable(profile.type_name(type)), ": ", HumanAmount(total, unit),
                                 has_suffix || size.is_count() ? "" : " " + Printable(unit),
                                 exact ? "" : ", ", exact ? "" : AccuracyName(profile.type(type)),
                                 type == profile.default_type() ? " (default)" : ""));
  }
  return lines;
}

Lines FactLines(const Inspection& inspection) {
  const Profile& profile = inspection.input_read.profile;
  Lines lines;
  if (const int64_t duration = profile.metadata().duration_nanos(); duration != 0)
    lines.push_back("duration: " + HumanAmount(static_cast<double>(duration), "ns"));
  for (const ir::DeclaredCount& count : profile.metadata().declared())
    lines.push_back(absl::StrCat(Printable(profile.string(count.name())), ": ", count.count()));
  for (const auto& [key, values] : inspection.labels) {
    lines.push_back(absl::StrCat("label ", Printable(key), ": ", tables::CountOf(values, "value")));
  }
  return lines;
}

std::string TopFunctions(const Inspection& inspection, size_t top, size_t width) {
  if (top == 0) return "";
  const tables::Figures figures(inspection.input_read.profile, inspection.functions);
  tables::Tables shown{tables::RankFunctions(figures, &FunctionWeight::self, top)};
  shown.back().caption = {"Top by self"};
  tables::AddWeightNotShown(figures, shown);
  // Without callers, the second table would repeat the first.
  const std::vector<FunctionWeight>& functions = inspection.functions.functions;
  const auto has_callees = [](const FunctionWeight& weight) { return weight.total != weight.self; };
  if (std::any_of(functions.begin(), functions.end(), has_callees)) {
    shown.push_back(tables::RankFunctions(figures, &FunctionWeight::total, top));
    shown.back().caption = {"Top by total"};
  }
  return "\n" + tables::DrawForTerminal(shown, width);
}

}  // namespace

std::string InfoText(const Inspection& inspection, size_t top, size_t width) {
  const ReadResult& reading = inspection.input_read;
  const Profile& profile = reading.profile;
  const std::string name = InputName(inspection.input);
  std::string text = absl::StrCat(Printable(name), ": ", reading.format().name, "\n");
  AppendPart("Sections", SectionLines(reading), text);
  AppendPart("Sample types", TypeLines(profile), text);
  AppendPart("Recording", FactLines(inspection), text);
  text += TopFunctions(inspection, top, width);
  Lines diagnostics;
  for (const Diagnostic& diagnostic : reading.diagnostics.all())
    diagnostics.push_back(DiagnosticLine(BaseName(name), diagnostic));
  AppendPart("Diagnostics", diagnostics, text);
  return text;
}

}  // namespace profconv::cli
