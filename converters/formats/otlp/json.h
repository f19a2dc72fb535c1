// OTLP's JSON is its protocol buffer spelled differently, so it is translated to and from that.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "converters/common/json/stream.h"
#include "converters/common/json/writer.h"
#include "converters/formats/otlp/outlet.h"

namespace profconv::otlp {

// Takes the ProfilesData that the stream is at. Keys that are not known are passed over.
absl::StatusOr<std::string> WireOfJson(json::Stream& stream);
// Writes the message that `emit` gives to its outlet. `emit` is called once.
void WriteAsJson(absl::FunctionRef<void(Outlet&)> emit, json::Writer& json);

}  // namespace profconv::otlp
