#include "converters/common/writing/function_tables.h"

#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/model/meaning.h"
#include "converters/model/units.h"
#include "converters/report/call_tree.h"
#include "converters/report/doubts.h"

namespace profconv::tables {
namespace {

// From this share of the whole on, [not shown] hides enough to be worth a table of its callers.
constexpr double kMuchNotShown = 0.1;
constexpr size_t kCallersOfNotShown = 5;

// The weight that passes between a function and one of its callers or callees.
struct Neighbour {
  absl::string_view name;
  int64_t weight = 0;
};

void SortHeaviestFirst(std::vector<Neighbour>& neighbours) {
  std::erase_if(neighbours, [](const Neighbour& neighbour) { return neighbour.weight == 0; });
  std::sort(neighbours.begin(), neighbours.end(), [](const Neighbour& a, const Neighbour& b) {
    return std::pair(-std::abs(a.weight), a.name) < std::pair(-std::abs(b.weight), b.name);
  });
}

// The callers and callees of some functions. As in pprof, a sample counts once for each pair of
// functions, and a function that calls itself directly is not its own caller.
class Neighbourhoods {
 public:
  struct Neighbours {
    std::vector<Neighbour> callers;
    std::vector<Neighbour> callees;
  };

  Neighbourhoods(const Profile& profile, const std::vector<FunctionWeight>& functions)
      : tree_(profile) {
    for (const FunctionWeight& function : functions) by_name_[function.name];
    const CallTree::Calls calls = tree_.FindCalls();
    const KeyedTree by_call(tree_.parents(), calls.ends.size(),
                            [&](uint32_t node) { return calls.of_node[node]; });
    const std::vector<int64_t> totals =
        by_call.Sum(tree_.SelfWeights(profile.default_type())).total;
    for (size_t i = 1; i < totals.size(); ++i) {
      const std::string& caller = tree_.names()[calls.ends[i].first];
      const std::string& callee = tree_.names()[calls.ends[i].second];
      if (by_name_.contains(caller)) by_name_[caller].callees.push_back({callee, totals[i]});
      if (by_name_.contains(callee)) by_name_[callee].callers.push_back({caller, totals[i]});
    }
  }

  Neighbours Of(const std::string& name) const {
    Neighbours neighbours = by_name_.at(name);
    SortHeaviestFirst(neighbours.callers);
    SortHeaviestFirst(neighbours.callees);
    return neighbours;
  }

 private:
  CallTree tree_;
  absl::flat_hash_map<std::string, Neighbours> by_name_;
};

// `noun` is what a neighbour is called in the note on those that are left out.
void AddNeighbours(const Figures& figures, const std::vector<Neighbour>& neighbours, size_t count,
                   const std::string& prefix, absl::string_view noun, Table& table) {
  for (size_t i = 0; i < std::min(count, neighbours.size()); ++i) {
    table.rows.push_back(
        {figures.CellsOfTotal(neighbours[i].weight), prefix, Printable(neighbours[i].name)});
  }
  if (neighbours.size() > count)
    table.notes.push_back(absl::StrCat("… and ", CountOf(neighbours.size() - count, noun), "."));
}

// The functions that call [not shown] at the end of a stack: the rows that a paste left collapsed.
Table CallersOfNotShown(const Figures& figures) {
  const CallTree tree(figures.profile());
  const std::vector<int64_t> self = tree.SelfWeights(figures.profile().default_type());
  std::vector<Neighbour> callers;
  for (const std::string& name : tree.names()) callers.push_back({name});
  for (uint32_t node = 1; node < tree.size(); ++node) {
    if (tree.parent(node) != 0 && tree.names()[tree.name(node)] == kNotShown)
      callers[tree.name(tree.parent(node))].weight += self[node];
  }
  SortHeaviestFirst(callers);
  callers.resize(std::min(callers.size(), kCallersOfNotShown));
  Table table{{"The most weight that is not shown lies below these functions:"}, {"below"}};
  for (const Neighbour& caller : callers)
    table.rows.push_back({{figures.Phrase(caller.weight)}, "", Printable(caller.name)});
  return table;
}

}  // namespace

Figures::Figures(const Profile& profile, const FunctionTable& functions)
    : profile_(profile),
      functions_(functions),
      type_(profile.default_type()),
      is_percent_(profile.type_unit(type_) == kShareUnit),
      is_inclusive_(profile.type(type_).accuracy() == ir::SampleType::INCLUSIVE) {}

std::vector<std::string> Figures::Caption() const {
  constexpr size_t kTypesNamed = 4;
  const std::string functions = CountOf(functions_.functions.size(), "function");
  std::string heading;
  if (is_inclusive_) {
    heading = absl::StrCat(functions, ". Each weight includes callees, so the rows overlap.");
  } else if (is_percent_) {
    heading = absl::StrCat(functions, ", in percent.");
  } else {
    const int64_t total = functions_.has_self_column ? functions_.whole : profile_.Total(type_);
    const bool estimated = profile_.type(type_).accuracy() == ir::SampleType::ESTIMATED;
    heading = absl::StrCat(
        HumanTotal(InUnits(static_cast<double>(total), profile_.type(type_).decimals()),
                   profile_.type_unit(type_), profile_.type_name(type_)),
        estimated ? " (estimated)" : "", " in ", functions, ".");
  }
  std::vector<std::string> others;
  for (int type = 0; type < profile_.type_count() && others.size() <= kTypesNamed; ++type) {
    const absl::string_view name = profile_.type_name(type);
    if (type != type_ && name != kSamplesType && type != profile_.total_column_of(type_) &&
        profile_.type(type).role() != ir::SampleType::SELF_COLUMN)
      others.push_back(others.size() < kTypesNamed ? Quoted(name) : "more");
  }
  std::vector<std::string> sentences{heading};
  if (const int64_t rest = profile_.type(type_).filtered_out(); rest > 0 && !is_inclusive_) {
    const auto shown = static_cast<double>(profile_.Total(type_));
    const double all = shown + static_cast<double>(rest);
    sentences.push_back(absl::StrFormat(
        "The filters leave %.1f%% of %s, and the shares below are of that part.", 100 * shown / all,
        is_percent_ ? "the profile"
                    : HumanAmount(InUnits(all, profile_.type(type_).decimals()),
                                  profile_.type_unit(type_))));
  }
  for (std::string& doubt : DoubtsAbout(profile_, functions_))
    sentences.push_back(std::move(doubt));
  if (!others.empty())
    sentences.push_back(
        absl::StrCat("--sample-type also offers ", absl::StrJoin(others, ", "), "."));
  return sentences;
}

std::vector<std::string> Figures::Columns() const {
  if (is_inclusive_) return {"total"};
  if (is_percent_) return {"self%", "total%"};
  return {"self", "self%", "total", "total%"};
}

std::vector<std::string> Figures::Cells(int64_t self, int64_t total) const {
  if (is_inclusive_) return {Amount(total)};
  std::vector<std::string> cells;
  AppendCells(self, cells);
  AppendCells(total, cells);
  return cells;
}

std::vector<std::string> Figures::CellsOfTotal(int64_t total) const {
  std::vector<std::string> cells = Cells(0, total);
  std::fill_n(cells.begin(), cells.size() / 2, "");
  return cells;
}

Row Figures::RowOf(const FunctionWeight& function) const {
  Row row{Cells(function.self, function.total), "", Printable(function.name)};
  // The function's own row may be among those that the report leaves out, so its Self is unknown.
  if (functions_.has_self_column && function.self == 0 && functions_.not_shown.self != 0)
    std::fill_n(row.cells.begin(), row.cells.size() / 2, "-");
  return row;
}

std::string Figures::Phrase(int64_t weight) const {
  if (is_percent_ || is_inclusive_) return is_percent_ ? Share(weight) : Amount(weight);
  return absl::StrCat(Amount(weight), " (", Share(weight), ")");
}

std::string Figures::Amount(int64_t weight) const {
  return HumanAmount(InUnits(static_cast<double>(weight), profile_.type(type_).decimals()),
                     profile_.type_unit(type_));
}

std::string Figures::Share(int64_t weight) const {
  const auto whole = static_cast<double>(std::max<int64_t>(functions_.whole, 1));
  return absl::StrFormat("%.2f%%", 100 * static_cast<double>(weight) / whole);
}

void Figures::AppendCells(int64_t weight, std::vector<std::string>& cells) const {
  if (!is_percent_) cells.push_back(Amount(weight));
  cells.push_back(Share(weight));
}

Table RankFunctions(const Figures& figures, int64_t FunctionWeight::*weight, size_t count) {
  Table table{.columns = figures.Columns()};
  for (const FunctionWeight& function : figures.functions().Heaviest(weight, count))
    table.rows.push_back(figures.RowOf(function));
  return table;
}

Table RankGroups(const Figures& figures, absl::Span<const Group> groups,
                 int64_t FunctionWeight::*weight, size_t count) {
  constexpr size_t kFunctionsOfGroup = 5;
  Table table{.columns = figures.Columns()};
  for (const Group& group : groups.subspan(0, count)) {
    table.rows.push_back({figures.CellsOfTotal(group.total), "", Printable(group.name)});
    for (const FunctionWeight& function : group.functions.Heaviest(weight, kFunctionsOfGroup)) {
      if (function.*weight != 0)
        table.rows.push_back(
            {figures.Cells(function.self, function.total), "  ", Printable(function.name)});
    }
  }
  if (groups.size() > count)
    table.notes.push_back(NoteOnRowsLeftOut(groups.size() - count, "group"));
  return table;
}

void AddWeightNotShown(const Figures& figures, Tables& tables) {
  const FunctionTable& functions = figures.functions();
  std::vector<std::string>& notes = tables.back().notes;
  if (functions.without_frames != 0)
    notes.push_back(absl::StrCat(figures.Phrase(functions.without_frames), " has no frames."));
  if (functions.not_shown.self == 0) return;
  notes.push_back(absl::StrCat(kNotShown, ": ", figures.Phrase(functions.not_shown.self),
                               " is self weight of functions that the input leaves out."));
  if (static_cast<double>(functions.not_shown.self) <
      kMuchNotShown * static_cast<double>(functions.whole))
    return;
  if (Table callers = CallersOfNotShown(figures); !callers.rows.empty())
    tables.push_back(std::move(callers));
}

absl::StatusOr<FunctionTable> MatchingFunctions(const Figures& figures, absl::string_view flag,
                                                const std::string& pattern) {
  const RE2 regex(pattern, RE2::Quiet);
  if (!regex.ok())
    return UsageError(
        absl::StrCat(flag, " needs a regular expression: ", Printable(regex.error())));
  FunctionTable matches;
  for (const FunctionWeight& function : figures.functions().functions) {
    // A pattern that ends in $ must match a name that has got a qualifier, too.
    if (RE2::PartialMatch(function.name, regex) ||
        RE2::PartialMatch(function.name.substr(0, function.name.rfind(" (")), regex))
      matches.functions.push_back(function);
  }
  if (matches.functions.empty())
    return InputError(absl::StrCat("no function's name matches ", flag, " ", Quoted(pattern)));
  return matches;
}

absl::StatusOr<Tables> PeekAtFunctions(const Figures& figures, const std::string& pattern,
                                       size_t count) {
  ASSIGN_OR_RETURN(const FunctionTable matches, MatchingFunctions(figures, "--peek", pattern));

  const std::vector<FunctionWeight> shown = matches.Heaviest(&FunctionWeight::total, count);
  const Neighbourhoods neighbourhoods(figures.profile(), shown);
  Tables tables;
  for (const FunctionWeight& function : shown) {
    const Neighbourhoods::Neighbours neighbours = neighbourhoods.Of(function.name);
    Table& table = tables.emplace_back(Table{.columns = figures.Columns()});
    AddNeighbours(figures, neighbours.callers, count, "  from ", "lighter caller", table);
    table.rows.push_back(figures.RowOf(function));
    AddNeighbours(figures, neighbours.callees, count, "  calls ", "lighter callee", table);
  }
  if (const size_t more = matches.functions.size() - shown.size(); more > 0)
    tables.push_back({.notes = {NoteOnRowsLeftOut(more, "matching function")}});
  return tables;
}

}  // namespace profconv::tables
