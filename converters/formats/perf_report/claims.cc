#include "converters/formats/perf_report/claims.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "converters/formats/perf_report/infer/rounded_rows.h"
#include "converters/model/profile.h"

namespace profconv::perf_report {
namespace {

// The rows of one function name, in percent.
struct Stated {
  NameId name = kNoName;
  int64_t line = 0;
  double self = 0;
  // Two rows of one name may share samples, as an overload that calls another does.
  double least_children = 0;
  double most_children = 0;
  double figures = 0;    // How many rounded numbers its weight may be made of.
  bool complete = true;  // It has a row in every thread group in whose trees it occurs.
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

// By NameId. "f" and "f (inlined)" are one function, and share the entry of the first.
std::vector<Stated> StatedByName(const PrintedTable& printed) {
  const Names& names = printed.names;
  absl::flat_hash_map<absl::string_view, NameId> by_text;
  std::vector<NameId> first(names.size());
  for (NameId id = 0; id < names.size(); ++id)
    first[id] = by_text.try_emplace(names[id].text, id).first->second;

  const std::vector<size_t> groups = GroupsOf(printed);
  std::vector<Stated> stated(names.size());
  absl::flat_hash_set<std::pair<size_t, NameId>> rows;
  for (size_t row = 0; row < groups.size(); ++row) {
    const PrintedEntry& entry = printed.entries[row];
    Stated& function = stated[first[entry.symbol]];
    if (function.line == 0) function = {entry.symbol, entry.line};
    function.self += entry.figures[0].self;
    function.least_children = std::max(function.least_children, entry.figures[0].children);
    function.most_children += entry.figures[0].children;
    ++function.figures;
    rows.emplace(groups[row], entry.symbol);
  }
  for (size_t row = 0; row < groups.size(); ++row) {
    for (const Node& node : printed.entries[row].tree) {
      Stated& function = stated[first[node.name]];
      if (function.line == 0) continue;
      ++function.figures;
      function.complete = function.complete && rows.contains(std::pair(groups[row], node.name));
    }
  }
  return stated;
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
  if (!table.has_symbols || !printed.header.Has(Role::kSelf)) return;
  // The leaf of a stack may be inlined code, whose weight the Self column gives to its host.
  bool has_inlined = false;
  for (NameId id = 0; id < table.names.size(); ++id) has_inlined |= table.names.IsInlined(id);
  const double percent = table.total / 100;
  for (const Stated& function : StatedByName(printed)) {
    const Names::Name& name = table.names[function.name];
    // Rows and trees spell unresolved code differently.
    if (function.name <= kHidden || (name.marks & ir::UNRESOLVED) != 0 || !function.complete)
      continue;
    const double tolerance =
        percent * kRounding * (2 * function.figures + kMostRoundedRows) + function.figures;
    Claim claim{Claim::Of::kSelf,  name.text,
                std::string(type), function.self * percent,
                tolerance,         table.has_children ? "the Self column" : "the Overhead column",
                function.line};
    if (!has_inlined) claims.push_back(claim);
    if (!table.has_children || !table.has_trees) continue;
    claim.of = Claim::Of::kInclusive;
    claim.value = (function.least_children + function.most_children) / 2 * percent;
    claim.tolerance += (function.most_children - function.least_children) / 2 * percent;
    claim.source = "the Children column";
    claims.push_back(std::move(claim));
  }
}

}  // namespace profconv::perf_report
