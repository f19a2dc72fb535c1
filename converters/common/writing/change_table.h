// The table of a diff.

#pragma once

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"
#include "converters/common/writing/table.h"
#include "converters/model/changes.h"

namespace profconv::tables {

// Every regression, and further functions up to `count` rows.
Tables TabulateChanges(const Changes& changes, size_t count);

// "120 ms → 150 ms (+25.0%, noise ±8.1%)"
std::string DescribeChange(const Change& change, const Changes& changes);

// One word for a verdict, which is empty if the change is no finding.
absl::string_view WordFor(Verdict verdict);

}  // namespace profconv::tables
