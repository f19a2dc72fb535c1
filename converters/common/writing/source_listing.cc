#include "converters/common/writing/source_listing.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"

namespace profconv::tables {
namespace {

constexpr int64_t kLinesAround = 3;

struct LineWeight {
  int64_t self = 0;
  int64_t total = 0;
  SampleId last_sample = UINT32_MAX;  // So that recursion counts once.
};
using LinesByFile = std::map<absl::string_view, std::map<int64_t, LineWeight>>;

// By the name of the function.
std::map<std::string, LinesByFile> WeighLines(const Profile& profile,
                                              const std::vector<FunctionWeight>& functions) {
  std::map<std::string, LinesByFile> weights;
  for (const FunctionWeight& function : functions) weights[function.name];
  std::vector<LineWeight*> line_of(profile.location_count());
  for (LocationId id = 1; id < line_of.size(); ++id) {
    const Location frame = profile.location(id);
    if (const auto found = weights.find(profile.FrameName(id));
        found != weights.end() && frame.line > 0 && frame.line < INT32_MAX)
      line_of[id] =
          &found->second[profile.string(profile.function(frame.function).file)][frame.line];
  }
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    const int64_t value = profile.value(sample, profile.default_type());
    for (StackId stack = profile.stack_of(sample); stack != 0; stack = profile.parent(stack)) {
      LineWeight* line = line_of[profile.leaf(stack)];
      if (line == nullptr || std::exchange(line->last_sample, sample) == sample) continue;
      line->total += value;
      if (stack == profile.stack_of(sample)) line->self += value;
    }
  }
  return weights;
}

Table ListFile(const Figures& figures, absl::string_view file,
               const std::map<int64_t, LineWeight>& weights, const Host& host) {
  const std::string offered = host.OfferedFor(file);
  const std::string path =
      offered.empty() ? std::string(absl::StripPrefix(file, "file://")) : offered;
  const std::string text =
      host.FactsOf(path).size > 0 || !offered.empty() ? host.ReadWhole(path) : "";
  const std::vector<absl::string_view> lines = absl::StrSplit(absl::StripSuffix(text, "\n"), '\n');
  const int64_t line_count = text.empty() ? 0 : std::ssize(lines);
  Table table{.columns = figures.Columns(), .name_heading = "source"};
  table.columns.emplace_back("line");
  int64_t next = 1;
  for (const auto& entry : weights) {
    const int64_t around = entry.first <= line_count ? kLinesAround : 0;
    if (entry.first - around > next && !table.rows.empty() && around > 0)
      table.rows.push_back({std::vector<std::string>(table.columns.size()), "", "…"});
    for (next = std::max(next, entry.first - around);
         next <= std::min(entry.first + around, std::max(line_count, entry.first)); ++next) {
      const auto weight = weights.find(next);
      Row& row = table.rows.emplace_back();
      if (weight != weights.end())
        row.cells = figures.Cells(weight->second.self, weight->second.total);
      row.cells.resize(table.columns.size() - 1);
      row.cells.push_back(absl::StrCat(next));
      if (next <= line_count)
        row.name = Printable(absl::StrReplaceAll(
            absl::StripTrailingAsciiWhitespace(lines[next - 1]), {{"\t", "    "}}));
    }
  }
  const int64_t recorded = figures.profile().metadata().time_nanos();
  if (text.empty()) {
    table.notes.emplace_back("The file is not here; name its folder with --symbols.");
  } else if (weights.rbegin()->first > line_count ||
             (offered.empty() && recorded > 0 && host.FactsOf(path).modified > recorded)) {
    table.notes.emplace_back(
        "The file has changed since the recording, so its lines may have moved.");
  }
  return table;
}

}  // namespace

absl::StatusOr<Tables> ListSources(const Figures& figures, const std::string& pattern, size_t count,
                                   const Host& host) {
  ASSIGN_OR_RETURN(const FunctionTable matches, MatchingFunctions(figures, "--source", pattern));
  const std::vector<FunctionWeight> shown = matches.Heaviest(&FunctionWeight::total, count);
  const std::map<std::string, LinesByFile> weights = WeighLines(figures.profile(), shown);
  Tables tables;
  for (const FunctionWeight& function : shown) {
    const LinesByFile& files = weights.at(function.name);
    if (files.empty())
      tables.push_back({.notes = {absl::StrCat("The profile has no source lines for ",
                                               Printable(function.name), ".")}});
    for (const auto& [file, lines] : files) {
      tables.emplace_back(ListFile(figures, file, lines, host)).caption = {
          absl::StrCat(Printable(function.name), " in ", Printable(file))};
    }
  }
  if (const size_t more = matches.functions.size() - shown.size(); more > 0)
    tables.push_back({.notes = {NoteOnRowsLeftOut(more, "matching function")}});
  return tables;
}

}  // namespace profconv::tables
