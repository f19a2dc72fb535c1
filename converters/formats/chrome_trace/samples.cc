#include "converters/formats/chrome_trace/samples.h"

#include <algorithm>
#include <map>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/common/stacks/call_nodes.h"
#include "converters/text/numbers.h"

namespace profconv::chrome_trace {
namespace {

absl::Status AddItems(const json::Value& array, absl::string_view name, v8::CpuProfile& profile,
                      absl::Status (v8::CpuProfile::*add)(const json::Value&)) {
  if (!array.present()) return absl::OkStatus();
  return array.ForEach(name, [&](const json::Value& item) { return (profile.*add)(item); });
}

absl::Status AddNodesAndSamples(const json::Value& piece, v8::CpuProfile& profile) {
  RETURN_IF_ERROR(AddItems(piece["nodes"], ": nodes", profile, &v8::CpuProfile::AddNode));
  return AddItems(piece["samples"], ": samples", profile, &v8::CpuProfile::AddSample);
}

absl::Status AddTimes(const json::Value& piece, v8::CpuProfile& profile) {
  if (const std::optional<int64_t> start = TimeOf(piece["startTime"])) profile.set_start(*start);
  if (const std::optional<int64_t> end = TimeOf(piece["endTime"])) profile.set_end(*end);
  return AddItems(piece["timeDeltas"], ": timeDeltas", profile, &v8::CpuProfile::AddTimeDelta);
}

absl::Status ReadStackFrames(const json::Value& frames, CallNodes& nodes, ProfileBuilder& builder) {
  const auto add = [&](absl::string_view key, const json::Value& frame) {
    const std::optional<int64_t> id = ParseCount(key);
    if (!id.has_value()) return InputError(" has an id that is no number");
    const absl::string_view name = frame["name"].String().value_or(kUnknown);
    if (!nodes.Add(*id, name == "[root]" ? 0 : builder.InternFrame({.name = name})))
      return InputError(" is there twice");
    if (!frame["parent"].present()) return absl::OkStatus();
    const std::optional<int64_t> parent = ParseCount(frame["parent"].Text());
    if (!parent.has_value()) return InputError(".parent is not the id of a frame");
    nodes.Link(*parent, *id);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(frames.ForEachMember("stackFrames", add));
  return nodes.PushStacks(builder);
}

}  // namespace

Samples::V8Profile* Samples::NewProfile(const json::Value& event) {
  profiles_.push_back({{builder_, memory_}, &threads_.Find(event["pid"], event["tid"])});
  return &profiles_.back();
}

Samples::V8Profile* Samples::ProfileOf(const json::Value& event) {
  V8Profile*& profile = by_pid_and_id_[{event["pid"].Text(), event["id"].Text()}];
  if (profile == nullptr) profile = NewProfile(event);
  return profile;
}

absl::Status Samples::AddProfileStart(const json::Value& event) {
  V8Profile* const profile = ProfileOf(event);
  // The chunks come from the profiler's own thread, and this event from the one that is sampled.
  profile->thread = &threads_.Find(event["pid"], event["tid"]);
  profile->has_start = true;
  profile->samples.set_start(TimeOf(event["ts"]).value_or(0));
  const std::string source = event["args"]["data"]["source"].Text();
  profile->rank = source == "Internal" ? 0 : source == "Inspector" ? 1 : 2;
  return AddTimes(event["args"]["data"], profile->samples);
}

absl::Status Samples::AddProfileChunk(const json::Value& event) {
  V8Profile* const profile = ProfileOf(event);
  const json::Value data = event["args"]["data"];
  profile->samples.StartPiece(TimeOf(event["ts"]).value_or(0));
  RETURN_IF_ERROR(AddNodesAndSamples(data["cpuProfile"], profile->samples));
  return AddTimes(data, profile->samples);
}

absl::Status Samples::AddWholeProfile(const json::Value& event) {
  const json::Value whole = event["args"]["data"]["cpuProfile"];
  if (!whole["nodes"].present()) return absl::OkStatus();
  V8Profile* const profile = NewProfile(event);
  profile->has_start = true;
  RETURN_IF_ERROR(AddNodesAndSamples(whole, profile->samples));
  return AddTimes(whole, profile->samples);
}

absl::Status Samples::AddListedSample(const json::Value& sample) {
  const auto [pid, tid, ts, sf, weight] = sample.Members("pid", "tid", "ts", "sf", "weight");
  const std::optional<int64_t> time = TimeOf(ts);
  const std::optional<int64_t> frame = ParseCount(sf.Text());
  const std::optional<int64_t> count = weight.present() ? ParseCount(weight.Text()) : 1;
  if (!time.has_value()) return InputError(".ts is not a time");
  if (!frame.has_value()) return InputError(".sf is not the id of a frame");
  if (!count.has_value()) return InputError(".weight is not a count");
  listed_.push_back({&threads_.Find(pid, tid), *time, *frame, *count});
  return absl::OkStatus();
}

bool Samples::empty() const {
  const auto has_samples = [](const V8Profile& profile) { return profile.samples.has_samples(); };
  return listed_.empty() && std::none_of(profiles_.begin(), profiles_.end(), has_samples);
}

// A sample lasts until the next of its thread.
absl::Status Samples::AddListedToBuilder(const json::Value& stack_frames) {
  CallNodes nodes(memory_);
  RETURN_IF_ERROR(ReadStackFrames(stack_frames, nodes, builder_));
  std::stable_sort(listed_.begin(), listed_.end(),
                   [](const Listed& a, const Listed& b) { return a.time < b.time; });
  const int samples = builder_.AddSampleType("samples", "count");
  int time = -1;
  struct Latest {
    LabelSetId labels;
    SampleId sample;
    int64_t time;
  };
  absl::flat_hash_map<const Thread*, Latest> latest_of;
  for (const Listed& listed : listed_) {
    const std::optional<StackId> stack = nodes.StackOf(listed.frame);
    if (!stack.has_value())
      return InputError(absl::StrCat("a sample names frame ", listed.frame, ", which is missing"));
    const auto [entry, is_first] = latest_of.try_emplace(listed.thread);
    Latest& latest = entry->second;
    if (is_first) {
      latest.labels = threads_.LabelsOf(*listed.thread, builder_);
    } else if (listed.time > latest.time) {
      if (time < 0) time = builder_.AddSampleType("time", "nanoseconds");
      builder_.Add(latest.sample, time, listed.time - latest.time);
    }
    latest.sample = builder_.Event(*stack, latest.labels, listed.time);
    latest.time = listed.time;
    builder_.Add(latest.sample, samples, listed.weight);
  }
  return absl::OkStatus();
}

absl::Status Samples::AddV8ToBuilder(V8Profile& profile) {
  if (!profile.has_start) {
    if (profile.samples.has_samples())
      diagnostics_.Report(Code::kDamagedRecord,
                          "left out a CPU profile that began before the trace");
    return absl::OkStatus();
  }
  if (profile.samples.StandInForMissingNodes() > 0) {
    diagnostics_.Report(Code::kDamagedRecord,
                        "the trace has lost parts of a CPU profile; their frames are [not shown]");
  }
  const LabelSetId labels = threads_.LabelsOf(*profile.thread, builder_);
  const absl::Status status = std::move(profile.samples).Finish(labels);
  if (status.ok()) return absl::OkStatus();
  return InputError(absl::StrCat("in the CPU profile of thread ", Quoted(profile.thread->tid), ", ",
                                 status.message()));
}

absl::StatusOr<Profile> Samples::Finish(const json::Value& stack_frames) && {
  if (!listed_.empty()) RETURN_IF_ERROR(AddListedToBuilder(stack_frames));
  // Profilers that sample one thread at the same time would count it twice. DevTools also takes
  // one.
  std::vector<V8Profile*> ranked;
  for (V8Profile& profile : profiles_) ranked.push_back(&profile);
  absl::c_stable_sort(ranked,
                      [](const V8Profile* a, const V8Profile* b) { return a->rank < b->rank; });
  absl::flat_hash_map<const Thread*, std::map<int64_t, int64_t>>
      covered;  // From the end of a span to its start.
  for (V8Profile* profile : ranked) {
    if (profile->has_start && profile->samples.has_samples()) {
      const auto [start, end] = profile->samples.span();
      std::map<int64_t, int64_t>& spans = covered[profile->thread];
      if (const auto other = spans.upper_bound(start);
          other != spans.end() && other->second < end) {
        diagnostics_.Report(Code::kRepeatedInput,
                            "left out a second profiler that sampled the same thread");
        continue;
      }
      spans[end] = start;
    }
    RETURN_IF_ERROR(AddV8ToBuilder(*profile));
  }
  if (builder_.profile().type_count() == 0)
    return NoSamplesError(0, "the trace lacks the Profile event that starts its samples");
  const int last_type = builder_.profile().type_count() - 1;
  builder_.metadata().set_default_sample_type(builder_.sample_type(last_type).name());
  return std::move(builder_).Finish();
}

}  // namespace profconv::chrome_trace
