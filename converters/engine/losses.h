// How a writer says what its format has no place for.

#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "converters/base/diagnostics.h"
#include "converters/model/profile.h"

namespace profconv {

// For a writer that writes the default sample type alone. A count of samples beside their weight
// is the same thing measured twice, and is not worth a word.
void ReportOtherTypes(const Profile& profile, Diagnostics& diagnostics);

// For a writer that has a place for the labels with these keys alone.
void ReportOtherLabels(const Profile& profile, absl::Span<const absl::string_view> kept,
                       Diagnostics& diagnostics);

// For a writer of whole numbers, which writes a type with fractions as it is stored.
void ReportScaled(const Profile& profile, int type, Diagnostics& diagnostics);

// For a writer whose format cannot hold them: an error if a type has negative values.
absl::Status RefuseNegative(const Profile& profile, int type, absl::string_view format);

// For a writer that would have nothing to write, since the default type is zero throughout.
absl::Status AllZeroError(const Profile& profile);

}  // namespace profconv
