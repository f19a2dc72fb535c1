#pragma once
#include <optional>

#include "converters/model/builder.h"

namespace profconv::jstack {

// "java.base@21/java.lang.Thread.run(Thread.java:1583)", with or without a loader and a module.
std::optional<Frame> ParseMethod(absl::string_view line);

}  // namespace profconv::jstack
