#include "converters/formats/cpuprofile/reader.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/common/json/document.h"
#include "converters/formats/cpuprofile/call_tree.h"
#include "converters/model/builder.h"
#include "converters/text/json_outline.h"

namespace profconv::cpuprofile {
namespace {

// Times are kept below this, so that any two can be added or subtracted. It is 146 years.
constexpr int64_t kMaxNanoseconds = INT64_MAX / 2;

struct Tick {
  StackId stack = 0;
  int64_t time = 0;
};

// Nothing if the value is no number of microseconds, or too large.
std::optional<int64_t> Nanoseconds(const json::Value& microseconds) {
  const std::optional<Decimal> number = microseconds.Number();
  if (!number.has_value()) return std::nullopt;
  const __int128_t time = json::Billionths(*number) / 1'000'000;
  if (time < -kMaxNanoseconds || time > kMaxNanoseconds) return std::nullopt;
  return static_cast<int64_t>(time);
}

absl::StatusOr<std::vector<Tick>> ReadTicks(const json::Value& samples, CallTree& tree) {
  std::vector<Tick> ticks;
  if (!samples.present()) return ticks;
  RETURN_IF_ERROR(samples.ForEach("samples", [&](const json::Value& id) -> absl::Status {
    ASSIGN_OR_RETURN(const CallTree::Node* node, tree.Find(id));
    ticks.push_back({node->stack});
    return absl::OkStatus();
  }));
  return ticks;
}

// Gives the ticks their times, and sorts them: V8 takes samples from two queues, so a delta may be
// negative.
absl::Status ReadTimes(const json::Value& deltas, int64_t time, std::vector<Tick>& ticks) {
  size_t count = 0;
  RETURN_IF_ERROR(deltas.ForEach("timeDeltas", [&](const json::Value& value) {
    const std::optional<int64_t> delta = Nanoseconds(value);
    time += delta.value_or(0);
    if (!delta.has_value() || std::abs(time) > kMaxNanoseconds) {
      return InputError(" is not a time, or is too large");
    }
    if (count < ticks.size()) ticks[count].time = time;
    ++count;
    return absl::OkStatus();
  }));
  if (count != ticks.size()) {
    return InputError(
        absl::StrCat("there are ", ticks.size(), " samples but ", count, " timeDeltas"));
  }
  std::stable_sort(ticks.begin(), ticks.end(),
                   [](const Tick& a, const Tick& b) { return a.time < b.time; });
  return absl::OkStatus();
}

// A sample lasts until the next, and the last until the end of the profile.
absl::Status AddTimedTicks(const json::Value& profile, std::vector<Tick> ticks, int samples,
                           ProfileBuilder& builder) {
  const std::optional<int64_t> start = Nanoseconds(profile["startTime"]);
  const std::optional<int64_t> end = Nanoseconds(profile["endTime"]);
  if (!start.has_value() || !end.has_value()) {
    return InputError("startTime or endTime is missing, or is not a time");
  }
  RETURN_IF_ERROR(ReadTimes(profile["timeDeltas"], *start, ticks));
  builder.metadata().set_duration_nanos(std::max<int64_t>(*end - *start, 0));
  // Without a span of time there would be nothing to see in the default type.
  const int64_t last = std::max(*end, ticks.back().time);
  const int time = last > ticks.front().time ? builder.AddSampleType("time", "nanoseconds") : -1;
  for (size_t i = 0; i < ticks.size(); ++i) {
    const SampleId sample = builder.Event(ticks[i].stack, 0, ticks[i].time);
    builder.Add(sample, samples, 1);
    const int64_t until = i + 1 < ticks.size() ? ticks[i + 1].time : last;
    if (time >= 0) builder.Add(sample, time, until - ticks[i].time);
  }
  return absl::OkStatus();
}

}  // namespace

Match Detect(const json::Outline& outline) {
  const bool has_frames = (outline.Has("nodes") || outline.Has("profile")) &&
                          absl::StrContains(outline.text, "\"callFrame\"");
  // In a long profile, whichever array comes first fills the head.
  const bool has_times =
      outline.Has("timeDeltas") || (outline.Has("startTime") && outline.Has("samples") &&
                                    outline.shape == json::Outline::Shape::kOpen);
  return has_frames || has_times ? Match::kCertain : Match::kNo;
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  ASSIGN_OR_RETURN(const json::Document document, json::Document::Parse(input, context.memory));
  const json::Value root = document.root();
  const json::Value profile = root["profile"]["nodes"].present() ? root["profile"] : root;
  if (!profile["nodes"].present()) return InputError("the JSON is no cpuprofile: it has no nodes");

  ProfileBuilder builder = context.NewBuilder();
  const int samples = builder.AddSampleType("samples", "count");
  CallTree tree;
  RETURN_IF_ERROR(tree.Read(profile["nodes"], builder));
  ASSIGN_OR_RETURN(std::vector<Tick> ticks, ReadTicks(profile["samples"], tree));
  if (ticks.empty()) {
    for (const CallTree::Node& node : tree.nodes()) {
      if (node.hits > 0) builder.Add(builder.Sample(node.stack), samples, node.hits);
    }
  } else if (profile["timeDeltas"].present()) {
    RETURN_IF_ERROR(AddTimedTicks(profile, std::move(ticks), samples, builder));
  } else {
    for (const Tick& tick : ticks) {
      builder.Add(builder.Event(tick.stack, 0, std::nullopt), samples, 1);
    }
  }
  const int last_type = builder.profile().type_count() - 1;
  builder.metadata().set_default_sample_type(builder.sample_type(last_type).name());
  return std::move(builder).Finish();
}

}  // namespace profconv::cpuprofile

namespace profconv {

Format CpuprofileFormat() {
  return {.name = "cpuprofile",
          .description = "V8's CPU profile, from node --cpu-prof and Chrome's DevTools",
          .input_extensions = {".cpuprofile"},
          .reader = JsonReader{cpuprofile::Detect, cpuprofile::Read}};
}

}  // namespace profconv
