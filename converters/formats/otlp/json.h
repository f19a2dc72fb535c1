// OTLP's JSON is its protocol buffer spelled differently, so it is translated to and from that.
#pragma once

#include <string>

#include "converters/common/json/stream.h"
#include "converters/common/json/writer.h"

namespace profconv::otlp {

// Takes the ProfilesData that the stream is at. Keys that are not known are passed over.
absl::StatusOr<std::string> WireOfJson(json::Stream& stream);
// `message` is one that profconv has written.
void WriteAsJson(absl::string_view message, json::Writer& json);

}  // namespace profconv::otlp
