#include "cli/info.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "cli/messages.h"
#include "converters/base/escape.h"
#include "converters/base/path.h"
#include "converters/commands/inputs.h"
#include "converters/common/writing/function_tables.h"
#include "converters/model/short_name.h"
#include "converters/model/units.h"
#include "converters/report/doubts.h"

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
    const bool has_suffix = size.is_time() || size.is_memory() || unit == kShareUnit;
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

constexpr size_t kRoomForValue = 40;

std::string PercentOf(const Inspection& inspection, int64_t weight) {
  return absl::StrFormat("%.1f%%",
                         100 * static_cast<double>(weight) /
                             static_cast<double>(std::max<int64_t>(inspection.functions.whole, 1)));
}

std::string ListOfShares(const Inspection& inspection, absl::Span<const Overview::Share> shares) {
  constexpr size_t kListed = 5;
  std::vector<std::string> phrases;
  for (const auto& [name, weight] : shares.subspan(0, kListed))
    phrases.push_back(absl::StrCat(CutName(Printable(name), kRoomForValue), " (",
                                   PercentOf(inspection, weight), ")"));
  if (shares.size() > kListed) phrases.emplace_back("…");
  return absl::StrJoin(phrases, ", ");
}

Lines FactLines(const Inspection& inspection) {
  const Profile& profile = inspection.input_read.profile;
  Lines lines;
  if (const int64_t duration = profile.metadata().duration_nanos(); duration != 0)
    lines.push_back("duration: " + HumanAmount(static_cast<double>(duration), "ns"));
  for (const ir::DeclaredCount& count : profile.metadata().declared())
    lines.push_back(absl::StrCat(Printable(profile.string(count.name())), ": ", count.count()));
  if (const auto& range = inspection.overview.time_range) {
    lines.push_back(absl::StrFormat("time: %.6f to %.6f s, as --time takes it",
                                    static_cast<double>(range->first) / 1e9,
                                    static_cast<double>(range->second) / 1e9));
  }
  for (const auto& [key, values] : inspection.overview.labels) {
    lines.push_back(absl::StrCat("label ", Printable(key), ": ",
                                 tables::CountOf(values.size(), "value"), ": ",
                                 ListOfShares(inspection, values)));
  }
  if (!inspection.overview.binaries.empty()) {
    std::vector<Overview::Share> binaries = inspection.overview.binaries;
    for (Overview::Share& binary : binaries) binary.name = std::string(BaseName(binary.name));
    lines.push_back("binaries: " + ListOfShares(inspection, binaries));
  }
  for (std::string& doubt : DoubtsAbout(profile, inspection.functions))
    lines.push_back(std::move(doubt));
  return lines;
}

// All bars have one scale, so that threads can be compared.
Lines ThreadLines(const Inspection& inspection) {
  constexpr const char* kBars[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const Overview& overview = inspection.overview;
  if (!overview.time_range.has_value()) return {};
  double highest = 1;
  for (const Overview::Activity& thread : overview.busiest_threads)
    highest = std::max(highest, static_cast<double>(*absl::c_max_element(thread.slices)));
  const double seconds = (static_cast<double>(overview.time_range->second) -
                          static_cast<double>(overview.time_range->first)) /
                         1e9;
  Lines lines{
      absl::StrFormat("%-8s+0%*s", "", Overview::kSlices - 2, absl::StrFormat("+%.4g s", seconds))};
  for (const Overview::Activity& thread : overview.busiest_threads) {
    std::string line = absl::StrFormat("%6s  ", PercentOf(inspection, thread.weight));
    for (const int64_t weight : thread.slices)
      line += kBars[weight > 0
                        ? static_cast<int>(std::ceil(8 * (static_cast<double>(weight) / highest)))
                        : 0];
    lines.push_back(absl::StrCat(line, "  ", CutName(Printable(thread.name), kRoomForValue)));
  }
  if (const size_t more = overview.thread_count - overview.busiest_threads.size(); more > 0)
    lines.push_back(absl::StrCat("… and ", tables::CountOf(more, "more thread"),
                                 "; `top --group-by tid` shows more."));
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
  AppendPart("Threads over time", ThreadLines(inspection), text);
  text += TopFunctions(inspection, top, width);
  Lines diagnostics;
  for (const Diagnostic& diagnostic : reading.diagnostics.all())
    diagnostics.push_back(DiagnosticLine(BaseName(name), diagnostic));
  AppendPart("Diagnostics", diagnostics, text);
  return text;
}

}  // namespace profconv::cli
