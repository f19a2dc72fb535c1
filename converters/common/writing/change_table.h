// The table of a diff.

#pragma once
#include <string>
#include <vector>

#include "converters/common/writing/table.h"
#include "converters/model/profile.h"
#include "converters/report/changes.h"

namespace profconv::tables {

// For a profile that has changes(). Every regression, and further functions up to `count` rows, by
// their self weights or by their totals.
Tables TabulateChanges(const Profile& comparison, bool by_total, size_t count);

// The functions in the order of their verdicts on `weight`, and then by the size of its change.
std::vector<const FunctionChange*> RankChanges(const Changes& changes,
                                               Change FunctionChange::*weight);

// The regressions that are worth naming: the culprit, then those that do not only pass growth on.
std::vector<const FunctionChange*> MainRegressions(const Changes& changes);

// "120 ms → 150 ms (+25.0%, noise ±8.1%)"
std::string DescribeChange(const Change& change, const Changes& changes);
// The same for the weight by which a function fails, with " with its callees" if that is its total.
std::string DescribeRegression(const FunctionChange& function, const Changes& changes);

// One word for a verdict, which is empty if the change is no finding.
absl::string_view WordFor(Verdict verdict);

}  // namespace profconv::tables
