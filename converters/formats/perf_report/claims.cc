#include "converters/formats/perf_report/claims.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "converters/formats/perf_report/infer/rounded_rows.h"
#include "converters/model/profile.h"

namespace profconv::perf_report {
namespace {

// The rows of one function, in percent.
struct Stated {
  int64_t line = 0;  // Of the first row, or 0 if there is none.
  size_t group = 0;  // Of the first row.
  double self = 0;
  // Two rows of one name may share samples, as an overload that calls another does.
  double least_children = 0;
  double most_children = 0;
  double rows = 0;
  double nodes = 0;
  double periods = 0;  // The Period column.
  // False if an excerpt lacks the function's row for a thread group whose trees show it.
  bool complete = true;
};

// Numbers the groups of rows that have the same labels.
std::vector<size_t> GroupsOf(const PrintedTable& printed) {
  std::map<std::vector<std::pair<std::string, std::string>>, size_t> ids;
  std::vector<size_t> groups;
  groups.reserve(printed.entries.size());
  for (const PrintedEntry& entry : printed.entries)
    groups.push_back(ids.try_emplace(entry.keys.labels, ids.size()).first->second);
  return groups;
}

std::vector<Stated> StatedByName(const PrintedTable& printed) {
  const std::vector<size_t> groups = GroupsOf(printed);
  std::vector<Stated> stated(printed.names.size());
  absl::flat_hash_set<std::pair<size_t, NameId>> later_rows;
  for (size_t row = 0; row < groups.size(); ++row) {
    const PrintedEntry& entry = printed.entries[row];
    Stated& function = stated[entry.symbol];
    if (function.line == 0) function = {entry.line, groups[row]};
    if (function.group != groups[row]) later_rows.emplace(groups[row], entry.symbol);
    function.self += entry.figures[0].self;
    function.least_children = std::max(function.least_children, entry.figures[0].children);
    function.most_children += entry.figures[0].children;
    function.periods += static_cast<double>(entry.figures[0].period);
    ++function.rows;
  }
  for (size_t row = 0; row < groups.size(); ++row) {
    for (const Node& node : printed.entries[row].tree) {
      Stated& function = stated[node.name];
      ++function.nodes;
      if (function.line != 0 && function.group != groups[row] && function.complete)
        function.complete = later_rows.contains(std::pair(groups[row], node.name));
    }
  }
  return stated;
}

absl::flat_hash_set<absl::string_view> InlinedNames(const Names& names) {
  absl::flat_hash_set<absl::string_view> inlined;
  for (NameId id = 0; id < names.size(); ++id) {
    if (names.IsInlined(id)) inlined.insert(names[id].text);
  }
  return inlined;
}

}  // namespace

void ClaimTotals(const PrintedTable& printed, const Scale& scale, absl::string_view type,
                 absl::string_view samples_type, Claims& claims) {
  const Header& header = printed.header;
  if (header.member_count() > 1) return;  // The header adds the events of a group together.
  if (header.event_count > 0 &&
      (scale.basis == Scale::kPercentOfCount || scale.basis == Scale::kPeriods)) {
    // Rows of 1% or more keep their rounding, and each weight is rounded to a whole number.
    const double rounded =
        std::min(static_cast<double>(printed.entries.size()), 100.0) + kMostRoundedRows;
    const bool exact = scale.basis == Scale::kPeriods && !printed.has_children();
    claims.push_back({.type = std::string(type),
                      .value = scale.total,
                      .tolerance = exact ? 0
                                         : scale.total * kRounding / 100 * rounded +
                                               static_cast<double>(printed.entries.size()),
                      .source = "the Event count",
                      .line = printed.line});
  }
  if (header.samples > 0 && !samples_type.empty() && !header.live) {
    const double half = static_cast<double>(header.samples_unit - 1) / 2;
    claims.push_back({.type = std::string(samples_type),
                      .value = static_cast<double>(*header.samples) + half,
                      .tolerance = half,
                      .source = "the Samples line",
                      .line = printed.line});
  }
}

void ClaimFunctions(const PrintedTable& printed, const WeightedTable& table, absl::string_view type,
                    Claims& claims) {
  const bool is_solved = table.has_children && table.has_trees;
  const bool has_periods = printed.header.Has(Role::kPeriod);
  if (!table.has_symbols || !printed.header.Has(Role::kSelf) || (!is_solved && !has_periods))
    return;
  const absl::flat_hash_set<absl::string_view> inlined = InlinedNames(table.names);
  const std::vector<Stated> stated = StatedByName(printed);
  const double percent = table.total / 100;
  for (NameId id = kHidden + 1; id < stated.size(); ++id) {
    const Stated& function = stated[id];
    if (function.line == 0 || !function.complete) continue;
    const Names::Name& name = table.names[id];
    // Rows and trees spell unresolved code differently. Inlined code has a row for each function
    // that it is in, and an excerpt may lack some.
    if ((name.marks & ir::UNRESOLVED) != 0 || inlined.contains(name.text)) continue;
    const double figures = function.rows + function.nodes;
    const double tolerance = percent * kRounding * (2 * figures + kMostRoundedRows) + figures;
    // Unless the solver places a function, its weight is a copy of its row.
    const bool is_placed = is_solved && function.nodes > 0;
    if (is_solved) {
      claims.push_back({.of = Claim::Of::kShownTotal,
                        .function = name.text,
                        .type = std::string(type),
                        .value = function.least_children * percent});
    }
    if (!is_placed &&
        (!has_periods || std::abs(function.periods - function.self * percent) <= tolerance))
      continue;

    Claim claim{Claim::Of::kSelf,  name.text,
                std::string(type), function.self * percent,
                tolerance,         table.has_children ? "the Self column" : "the Overhead column",
                function.line};
    // The leaf of a stack may be inlined code, whose weight the Self column gives to its host.
    if (inlined.empty()) claims.push_back(claim);
    if (!is_placed) continue;
    claim.of = Claim::Of::kInclusive;
    claim.value = (function.least_children + function.most_children) / 2 * percent;
    claim.tolerance += (function.most_children - function.least_children) / 2 * percent;
    claim.source = "the Children column";

    claims.push_back(std::move(claim));
  }
}

}  // namespace profconv::perf_report
