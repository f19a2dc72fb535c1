#include "converters/common/writing/table_writer.h"

#include <string>
#include <utility>

#include "converters/base/status.h"
#include "converters/common/writing/change_table.h"
#include "converters/common/writing/function_tables.h"
#include "converters/common/writing/percent_limit.h"
#include "converters/common/writing/source_listing.h"
#include "converters/common/writing/title.h"

namespace profconv::tables {
namespace {

constexpr int64_t kDefaultRows = 20;
// Twenty rows would show little more than the trunk of a real call tree.
constexpr int64_t kDefaultTreeRows = 100;
constexpr double kDefaultTreePercent = 1;

FormatOption WritingOption(const char* name, const char* help, FormatOption::Kind kind,
                           std::vector<std::string> choices = {}) {
  return {name, help, FormatOption::Side::kWriting, kind, std::move(choices)};
}

Tables RankingFor(const Figures& figures, const OptionValues& options) {
  const FunctionTable& functions = figures.functions();
  if (const std::vector<Group> groups = GroupsOf(figures.profile()); !groups.empty())
    return {RankGroups(figures, groups, WeightToRankBy(functions, options),
                       options.Count(kTop, kDefaultRows))};
  Tables tables{RankFunctions(figures, WeightToRankBy(functions, options),
                              options.Count(kTop, kDefaultRows))};
  if (const size_t more = functions.functions.size() - tables[0].rows.size(); more > 0)
    tables[0].notes.push_back(NoteOnRowsLeftOut(more));
  AddWeightNotShown(figures, tables);
  return tables;
}

Tables TreeFor(const Figures& figures, const OptionValues& options) {
  const bool limited = !options.Text(kTop).empty() || !options.Text(kPercentLimit).empty();
  return {DrawCallTree(figures, options.Count(kTop, kDefaultTreeRows),
                       limited ? options.Percent(kPercentLimit) : kDefaultTreePercent)};
}

}  // namespace

FormatOption SortOption() {
  return WritingOption(kSort, "Rank the functions of a table by this weight",
                       FormatOption::Kind::kChoice, {"self", "total"});
}

FormatOption WidthOption() {
  return WritingOption(kWidth, "Fit a table into N columns; the default is the terminal's width",
                       FormatOption::Kind::kCount);
}

std::vector<FormatOption> TableOptions() {
  using Kind = FormatOption::Kind;
  return {
      WritingOption(kTop, "Show N rows of a table; the default is 20", Kind::kCount),
      SortOption(),
      WritingOption(kPeek, "Show matching functions with their callers and callees", Kind::kText,
                    {"REGEX"}),
      WritingOption(kSource, "Show the source of matching functions, with the weight of each line",
                    Kind::kText, {"REGEX"}),
      WritingOption(kTree, "Show the call tree as the table", Kind::kSwitch),
      PercentLimitOption(),
      TitleOption()};
}

int64_t FunctionWeight::*WeightToRankBy(const FunctionTable& functions,
                                        const OptionValues& options) {
  const absl::string_view sort = options.Text(kSort);
  const bool by_total =
      sort.empty() ? functions.not_shown.self > functions.whole / 2 : sort == "total";
  return by_total ? &FunctionWeight::total : &FunctionWeight::self;
}

absl::StatusOr<Tables> TablesFor(const Profile& profile, const WriteContext& context) {
  const OptionValues& options = context.options;
  const std::string peek(options.Text(kPeek));
  const std::string source(options.Text(kSource));
  const int views = int{!peek.empty()} + int{!source.empty()} + int{options.IsOn(kTree)};
  if (profile.changes() != nullptr) {
    if (views > 0)
      return UsageError("--peek, --source and --tree show one profile, not a comparison");
    return TabulateChanges(profile, options.Text(kSort) == "total",
                           options.Count(kTop, kDefaultRows));
  }
  if (views > 1) return UsageError("choose one of --peek, --source and --tree");

  const FunctionTable functions = FunctionTable::Of(profile);
  const Figures figures(profile, functions);
  Tables tables;
  if (!source.empty()) {
    ASSIGN_OR_RETURN(
        tables, ListSources(figures, source, options.Count(kTop, kDefaultRows), *context.host));
  } else if (peek.empty()) {
    tables = options.IsOn(kTree) ? TreeFor(figures, options) : RankingFor(figures, options);
  } else {
    ASSIGN_OR_RETURN(tables, PeekAtFunctions(figures, peek, options.Count(kTop, kDefaultRows)));
  }
  const std::vector<std::string> caption = figures.Caption();
  tables.front().caption.insert(tables.front().caption.begin(), caption.begin(), caption.end());
  return tables;
}

Writer TableWriter(absl::Status (*write)(const Profile&, const WriteContext&, Output&)) {
  return {.needs = {.binaries = true},
          .keeps = {.functions = Keeps::Functions::kRows,
                    .types = Keeps::Types::kBothSides,
                    .negative_weights = Keeps::Negatives::kAll,
                    .fractions = true,
                    .accuracy = true},

          .write = write};
}

}  // namespace profconv::tables
