// OTLP's JSON is its protocol buffer spelled differently, so it is translated to and from that.
#pragma once

#include <string>

#include "converters/common/json/document.h"
#include "converters/common/json/writer.h"

namespace profconv::otlp {

// `document` is a ProfilesData. Keys that are not known are passed over.
absl::StatusOr<std::string> WireOfJson(const json::Value& document);
// `message` is one that profconv has written.
void WriteAsJson(absl::string_view message, json::Writer& json);

}  // namespace profconv::otlp
