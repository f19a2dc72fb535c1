// The samples of a trace: V8's CPU profiles inside events, or a list beside the events.

#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "converters/common/v8/cpu_profile.h"
#include "converters/formats/chrome_trace/threads.h"
#include "converters/plugin/reader.h"

namespace profconv::chrome_trace {

// Errors of the Add methods are worded for json::Value::ForEach().
class Samples {
 public:
  Samples(Threads& threads, const ReadContext& context)
      : threads_(threads),
        memory_(context.memory),
        diagnostics_(context.diagnostics),
        builder_(context.NewBuilder()) {}

  // A Profile event starts a profile, and ProfileChunk events with its pid and id continue it.
  absl::Status AddProfileStart(const json::Value& event);
  absl::Status AddProfileChunk(const json::Value& event);
  // A CpuProfile event of an older Chrome holds a whole profile.
  absl::Status AddWholeProfile(const json::Value& event);
  // An item of `samples`, as Hermes writes them.
  absl::Status AddListedSample(const json::Value& sample);

  bool empty() const;
  // `stack_frames` is what the listed samples refer to.
  absl::StatusOr<Profile> Finish(const json::Value& stack_frames) &&;

 private:
  struct V8Profile {
    v8::CpuProfile samples;
    const Thread* thread;
    bool has_start = false;
    int rank = 2;  // Of the profilers of one thread, the lowest is read.
  };
  struct Listed {
    const Thread* thread;
    int64_t time, frame, weight;
  };

  V8Profile* NewProfile(const json::Value& event);
  V8Profile* ProfileOf(const json::Value& event);
  absl::Status AddV8ToBuilder(V8Profile& profile);
  absl::Status AddListedToBuilder(const json::Value& stack_frames);

  Threads& threads_;
  MemoryBudget& memory_;
  Diagnostics& diagnostics_;
  ProfileBuilder builder_;
  std::pmr::deque<V8Profile> profiles_{&memory_};
  absl::flat_hash_map<std::pair<std::string, std::string>, V8Profile*> by_pid_and_id_;
  std::pmr::vector<Listed> listed_{&memory_};
};

}  // namespace profconv::chrome_trace
