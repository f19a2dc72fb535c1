// What the writers of tables share: their options, and the choice of tables that those make.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/common/writing/table.h"
#include "converters/plugin/format.h"
#include "converters/report/function_table.h"

namespace profconv::tables {

inline constexpr const char* kTop = "top";
inline constexpr const char* kSort = "sort";
inline constexpr const char* kPeek = "peek";
inline constexpr const char* kTree = "tree";
inline constexpr const char* kSource = "source";
inline constexpr const char* kWidth = "width";

FormatOption SortOption();
FormatOption WidthOption();
// The options that TablesFor() follows, and the title.
std::vector<FormatOption> TableOptions();

// The weight to rank by: the one that the option names, and otherwise self. If most self weight is
// [not shown], a ranking by self would say little, and the default is total.
int64_t FunctionWeight::*WeightToRankBy(const FunctionTable& functions,
                                        const OptionValues& options);

// The changes of a diff, or else the heaviest functions, the call tree, or callers and callees.
absl::StatusOr<Tables> TablesFor(const Profile& profile, const WriteContext& context);

// A writer of tables, with this function.
Writer TableWriter(absl::Status (*write)(const Profile&, const WriteContext&, Output&));

}  // namespace profconv::tables
