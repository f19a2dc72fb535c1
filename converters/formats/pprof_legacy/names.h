// The lines in which a profile names its own frames and labels.

#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/model/builder.h"
#include "converters/text/line_reader.h"

namespace profconv::pprof_legacy {

// "#  0x4b685a  main.rest+0x1a  apiary.go:18", below a row of Go.
std::optional<Frame> ParseGoFrame(absl::string_view line);

// `# labels: {"field":"clover"}`, below a row of Go.
bool HasGoLabels(absl::string_view line);
absl::StatusOr<LabelSetId> ParseGoLabels(const Line& line, ProfileBuilder& builder);

// "0x0000006 org.canal.Lock.open (Lock.java:61)", in the table that ends a profile of Java.
std::optional<Frame> ParseJavaFrame(absl::string_view line);

}  // namespace profconv::pprof_legacy
