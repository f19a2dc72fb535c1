// Which events are read, and the sample types that they become.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "converters/model/builder.h"

namespace profconv::jfr {

struct Measure {
  absl::string_view event;
  absl::string_view field;  // That has the weight. With none, each event weighs 1.
  absl::string_view type, unit;
};

inline constexpr Measure kWallSamples = {"profiler.WallClockSample", "samples", "wall_samples",
                                         "count"};

// Where the interval between execution samples changes, each weighs the interval of its time.
inline constexpr Measure kSampledTime = {"", "", "sampled_time", "nanoseconds"};
inline constexpr Measure kSampledEvents = {"", "", "sampled_events", "count"};

// In the order of the result's sample types, so the last that a recording has is its default.
inline constexpr Measure kMeasures[] = {
    {"jdk.ThreadSleep", "duration", "sleep", "nanoseconds"},
    {"jdk.JavaMonitorWait", "duration", "wait", "nanoseconds"},
    {"jdk.ThreadPark", "duration", "park", "nanoseconds"},
    {"jdk.JavaMonitorEnter", "", "contentions", "count"},
    {"jdk.JavaMonitorEnter", "duration", "delay", "nanoseconds"},
    {"jdk.NativeMethodSample", "", "native_samples", "count"},
    {"profiler.Malloc", "size", "malloc_space", "bytes"},
    {"jdk.ObjectAllocationInNewTLAB", "tlabSize", "tlab_space", "bytes"},
    {"jdk.ObjectAllocationOutsideTLAB", "allocationSize", "tlab_space", "bytes"},
    {"jdk.ObjectAllocationSample", "weight", "alloc_space", "bytes"},
    kWallSamples,
    {"jdk.CPUTimeSample", "", "cpu_samples", "count"},
    {"jdk.CPUTimeSample", "samplingPeriod", "cpu", "nanoseconds"},
    {"jdk.ExecutionSample", "", "samples", "count"},
    kSampledTime,
    kSampledEvents,
};

// The index of a measure's sample type, which is added if the builder does not have it yet.
int TypeOf(const Measure& measure, ProfileBuilder& builder);

// What a recording's jdk.ActiveSetting events say about its execution samples.
class SamplingSettings {
 public:
  // The offset of a chunk in the file, and a time in that chunk's ticks.
  using Moment = std::pair<uint64_t, uint64_t>;

  explicit SamplingSettings(MemoryBudget& memory) : intervals_(&memory) {}

  // `event` is the type that the setting is for.
  void Add(Moment moment, absl::string_view event, absl::string_view name, absl::string_view value);

  void Append(const SamplingSettings& later);

  // These are for after the last setting.
  bool interval_changes() const;
  // Needs interval_changes(). A chunk states its settings a little after it starts.
  int64_t IntervalAt(Moment moment) const;
  const Measure& measure_of_intervals() const;
  // States what the type `samples` measures, and at what interval.
  void Apply(ProfileBuilder& builder) const;

 private:
  ir::SampleType::Measure WhatIsSampled() const;

  std::pmr::map<Moment, int64_t> intervals_;
  std::string source_;  // What makes async-profiler take a sample.
};

// Types are added as their events turn up. This puts them in the order of kMeasures, and names the
// last one as the default.
void SortTypes(Profile& profile);

}  // namespace profconv::jfr
