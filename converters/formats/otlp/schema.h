// The messages of OpenTelemetry's profiles, as of opentelemetry-proto 1.10 and 1.11, and the names
// of the attributes that profconv knows.
#pragma once

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "converters/model/profile.h"

namespace profconv::otlp {

// The numbers of the fields that are used.
namespace data {
enum { kResourceProfiles = 1, kDictionary };
}
namespace dictionary {
enum { kMappings = 1, kLocations, kFunctions, kLinks, kStrings, kAttributes, kStacks };
}
namespace resource_profiles {
enum { kResource = 1, kScopeProfiles };
}
namespace resource {
enum { kAttributes = 1 };
}
namespace scope_profiles {
enum { kScope = 1, kProfiles };
}
namespace scope {
enum { kName = 1, kVersion, kAttributes };
}
namespace profile {
enum { kSampleType = 1, kSamples, kTime, kDuration, kPeriodType, kPeriod, kAttributes = 11 };
}
namespace value_type {
enum { kType = 1, kUnit };
}
namespace sample {
enum { kStack = 1, kAttributes, kLink, kValues, kTimes };
}
namespace old_sample {
enum { kValues = 2, kAttributes, kLink };
}  // namespace old_sample
namespace stack {
enum { kLocations = 1 };
}
namespace location {
enum { kMapping = 1, kAddress, kLines, kAttributes };
}
namespace line {
enum { kFunction = 1, kLine, kColumn };
}
namespace function {
enum { kName = 1, kSystemName, kFile, kStartLine };
}
namespace mapping {
enum { kStart = 1, kLimit, kOffset, kFile, kAttributes };
}
namespace link {
enum { kTraceId = 1, kSpanId };
}
namespace attribute {
enum { kKey = 1, kValue, kUnit };
}
namespace key_value {
enum { kKey = 1, kValue, kKeyIndex };
}
namespace any {
enum { kString = 1, kBool, kInt, kDouble, kArray, kList, kBytes, kStringIndex };
}
namespace list {
enum { kValues = 1 };
}

// From profconv's labels to the attributes that mean the same.
inline constexpr std::pair<absl::string_view, absl::string_view> kAttributeOfLabel[] = {
    {kCommLabel, "thread.name"},
    {kTidLabel, "thread.id"},
    {kCpuLabel, "cpu.logical_number"},
    {kPidLabel, "process.pid"},
    {"host", "host.name"}};
inline constexpr absl::string_view kTraceLabel = "trace_id";
inline constexpr absl::string_view kSpanLabel = "span_id";
// A resource's attribute gets this before its label's key, unless the key shows what it belongs to.
inline constexpr absl::string_view kResourcePrefix = "resource.";

inline bool IsResourceKey(absl::string_view key) {
  constexpr absl::string_view kSubjects[] = {"process.", "service.",    "container.",
                                             "k8s.",     "host.",       "os.",
                                             "cloud.",   "deployment.", "telemetry."};
  return absl::c_any_of(kSubjects,
                        [&](absl::string_view subject) { return absl::StartsWith(key, subject); });
}

// The kind of id follows: gnu, go or htlhash. The IR puts any but gnu before the id, with a colon.
inline constexpr absl::string_view kBuildIdKey = "process.executable.build_id.";
inline constexpr absl::string_view kFrameTypeKey = "profile.frame.type";
inline constexpr absl::string_view kDefaultTypeKey = "pprof.scope.default_sample_type";
inline constexpr absl::string_view kCommentKey = "pprof.profile.comment";
// What profconv has added to the source's times: its clock's origin, or else a guess at that.
inline constexpr absl::string_view kOriginKey = "profconv.clock_origin";
inline constexpr absl::string_view kGuessedOriginKey = "profconv.clock_shift";

}  // namespace profconv::otlp
