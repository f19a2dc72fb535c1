// Writes one ProfilesData, with a resource for each process and a profile for each sample type.
#pragma once

#include "converters/plugin/writer.h"

namespace profconv::otlp {

absl::Status Write(const Profile& source, const WriteContext& context, Output& out);
absl::Status WriteJson(const Profile& source, const WriteContext& context, Output& out);

}  // namespace profconv::otlp
