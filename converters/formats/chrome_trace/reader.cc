// Reads Chrome's trace event format, which DevTools, clang, CMake, PyTorch and many others write.
//
// clang-format off
//   file  = [event...]                      whose closing bracket may be missing
//         | {"traceEvents": [event...], "samples": [...], "stackFrames": {...}}
//   event = {"ph": "X", "name": text, "pid": id, "tid": id, "ts": us, "dur": us}
//         | {"ph": "B" | "E", "name": text, "pid": id, "tid": id, "ts": us}
//         | {"ph": "M", "name": "thread_name" | "process_name", "args": {"name": text}, ...}
//         | {"ph": "P", "name": "Profile" | "ProfileChunk", "id": id, "args": {"data": ...}, ...}
//
//   [{"ph": "X", "name": "parse", "pid": 1, "tid": 1, "ts": 10, "dur": 5},
//    {"ph": "X", "name": "main", "pid": 1, "tid": 1, "ts": 0, "dur": 40},
// clang-format on
//
// A trace that has samples is read for those alone, since its duration events cover the same time.

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/functional/bind_front.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/in_order.h"
#include "converters/base/status.h"
#include "converters/common/json/saved_type.h"
#include "converters/common/json/stream.h"
#include "converters/formats/chrome_trace/samples.h"
#include "converters/formats/chrome_trace/threads.h"
#include "converters/formats/chrome_trace/writer.h"
#include "converters/model/intern/text_cache.h"
#include "converters/plugin/format.h"

namespace profconv::chrome_trace {
namespace {

constexpr absl::string_view kEventKeys[] = {"ph", "name", "pid", "tid", "ts", "dur"};

// clang ends a trace with the sum for each name, as events on made-up threads.
bool IsTotalOfClang(absl::string_view name, const json::Value& event) {
  return absl::StartsWith(name, "Total ") && event["args"]["avg ms"].present();
}

// PyTorch marks the whole recording with an event that is no work.
bool IsSpanOfKineto(const json::Value& pid, const json::Value& event) {
  return pid.String() == "Spans" && event["cat"].String() == "Trace";
}

class TraceReader {
 public:
  TraceReader(Input& input, const ReadContext& context)
      : context_(context),
        stream_(input, context.memory, context.threads),
        builder_(context.NewBuilder()),
        samples_(threads_, context) {}

  absl::StatusOr<Profile> Read() && {
    RETURN_IF_ERROR(stream_.At('[') ? ReadBareArray() : ReadObject());
    RETURN_IF_ERROR(stream_.ExpectEnd());
    if (!samples_.empty()) {
      if (duration_events_ > 0)
        Note("read the samples, and left out ", duration_events_, " duration events");
      return std::move(samples_).Finish(stack_frames_.root());
    }
    if (duration_events_ == 0)
      return NoSamplesError(0, "the trace has neither samples nor duration events (X, B and E)");
    if (async_events_ > 0)
      Note("left out ", async_events_, " asynchronous events, which form no stacks");
    return NestDurations();
  }

 private:
  void Note(absl::string_view before, int64_t count, absl::string_view after) {
    context_.diagnostics.Report(Code::kLeftOut, absl::StrCat(before, count, after));
  }

  absl::Status ReadBareArray() {
    ASSIGN_OR_RETURN(const int64_t cut_line,
                     stream_.ForEachItemOfOpenArray(
                         "events", kEventKeys, absl::bind_front(&TraceReader::AddEvent, this)));
    if (cut_line > 0)
      context_.diagnostics.Report(Code::kDamagedRecord,
                                  "left out the last event, which is cut short", cut_line);
    return absl::OkStatus();
  }

  absl::Status ReadObject() {
    return stream_.ForEachMember([&](absl::string_view key) {
      if (key == "traceEvents")
        return stream_.ForEachItem(key, kEventKeys, absl::bind_front(&TraceReader::AddEvent, this));
      if (key == "samples" && stream_.At('[')) {
        return stream_.ForEachItem(
            key, [&](const json::Value& sample) { return samples_.AddListedSample(sample); });
      }
      if (key == "stackFrames") return stream_.Take(stack_frames_);
      return key == "otherData" ? stream_.Take(other_data_) : absl::OkStatus();
    });
  }

  absl::Status AddEvent(const json::Value& event, absl::Span<const json::Value> members) {
    if (duration_events_ > INT32_MAX) return InputError(" is more than a trace may have");
    const auto [ph, name_value, pid, tid, ts, dur] =
        std::tie(members[0], members[1], members[2], members[3], members[4], members[5]);
    const absl::string_view phase = ph.String().value_or("");
    const absl::string_view name = name_value.String().value_or("");
    switch (phase.size() == 1 ? phase[0] : '\0') {
      case 'X':
      case 'B':
      case 'E':
        if (IsTotalOfClang(name, event) || IsSpanOfKineto(pid, event)) break;
        // Some X events have only tdur, their time on the thread's CPU clock.
        AddDuration(phase[0], name, ts, phase[0] == 'X' && !dur.present() ? event["tdur"] : dur,
                    threads_.Find(pid, tid).durations);
        break;
      case 'M':
        if (name == "thread_name") threads_.NameThread(pid, tid, event["args"]["name"].Text());
        if (name == "process_name") threads_.NameProcess(pid, event["args"]["name"].Text());
        if (name == kOwnSamplesEvent)
          return AddOwnSamples(event["args"]["rows"].Items(), threads_.Find(pid, tid).own_samples);
        break;
      case 'P':
        if (name == "Profile") return samples_.AddProfileStart(event);
        if (name == "ProfileChunk") return samples_.AddProfileChunk(event);
        break;
      case 'I':
      case 'i':
        if (name == "CpuProfile") return samples_.AddWholeProfile(event);
        break;
      case 'b':
      case 'e':
        // Since version 19, clang writes the time in headers so. They nest as other events do.
        if (name == "Source" && event["cat"].String() == "Source") {
          AddSource(phase[0], ts, threads_.Find(pid, tid).durations);
          break;
        }
        [[fallthrough]];
      case 'S':
        async_events_ += phase != "e" ? 1 : 0;
        break;
      case '\0':
        // Producers close the list with {}, so that every event can end in a comma.
        if (name_value.present() || ts.present())
          context_.diagnostics.Report(Code::kDamagedRecord, "left out an event with no phase", 0,
                                      name);
        break;
      default:  // Instants, counters, flows and the like take no time.
        break;
    }
    return absl::OkStatus();
  }

  void AddDuration(char phase, absl::string_view name, const json::Value& ts,
                   const json::Value& dur, Durations& durations) {
    const bool complete = phase == 'X' && dur.present();
    const std::optional<int64_t> start = TimeOf(ts);
    const std::optional<int64_t> length = complete ? TimeOf(dur) : 0;
    if (!start.has_value() || length.value_or(-1) < 0 ||
        *start + length.value_or(0) > json::kMaxNanoseconds) {
      return context_.diagnostics.Report(
          Code::kDamagedRecord, "left out an event whose ts or dur is not a valid time", 0, name);
    }
    const int64_t end = *start + length.value_or(0);
    ++duration_events_;
    first_time_ = std::min(first_time_, *start);
    last_time_ = std::max(last_time_, end);
    if (phase == 'E') return durations.AddEnd(name.empty() ? 0 : FrameNamed(name), *start);
    const LocationId frame = FrameNamed(name.empty() ? kUnknown : name);
    if (phase == 'B') return durations.AddBegin(frame, *start);
    if (complete) return durations.AddComplete(frame, *start, end);
    durations.AddUnfinished(frame, *start);
  }

  absl::Status AddOwnSamples(const std::vector<json::Value>& rows,
                             std::pmr::vector<OwnSample>& samples) {
    for (size_t i = 0; i + 2 < rows.size(); i += 3) {
      const int64_t time =
          (samples.empty() ? 0 : samples.back().time) + rows[i].Nanoseconds(1).value_or(0);
      if (time < 0 || time > json::kMaxNanoseconds)
        return InputError(".args.rows has a time that is out of range");
      samples.push_back(
          {time, time + rows[i + 1].Nanoseconds(1).value_or(0), rows[i + 2].Integer().value_or(0)});
    }

    return absl::OkStatus();
  }

  // Each end follows its beginning at once, and inner pairs come first.
  void AddSource(char phase, const json::Value& ts, Durations& durations) {
    const std::optional<int64_t> time = TimeOf(ts);
    const std::optional<int64_t> start =
        std::exchange(source_start_, phase == 'b' ? time : std::nullopt);
    if (phase != 'e' || !start.has_value() || time < start) return;
    ++duration_events_;
    first_time_ = std::min(first_time_, *start);
    last_time_ = std::max(last_time_, *time);
    durations.AddComplete(FrameNamed("Source"), *start, *time);
  }

  // One look-up, where the builder needs three.
  LocationId FrameNamed(absl::string_view name) {
    const uint32_t hash = TextCache::Hash(name);
    if (const TextCache::Handle known = frames_.Find(name, hash); known != 0)
      return frames_.value(known);
    frames_.Trim();
    return frames_.value(frames_.Insert(name, hash, builder_.InternFrame({.name = name})));
  }

  absl::StatusOr<Profile> NestDurations() {
    // In profconv's own traces, the scale is the nanoseconds that a stored 1 was drawn as.
    const std::optional<json::SavedType> saved =
        json::AddSavedType(other_data_.root()["profconv"], builder_, context_.claims);
    const int type = saved.has_value()
                         ? saved->index
                         : builder_.AddSampleType("time", "nanoseconds", ir::SampleType::WALL_TIME);
    const int64_t scale = saved.has_value() ? saved->scale : 1;
    std::pmr::deque<Thread>& all = threads_.all();
    for (Thread& thread : all)
      thread.durations.FindEnds(last_time_, builder_.profile(), context_.diagnostics);
    const auto nest = [&](Thread& thread) {
      std::optional<LabelSetId> labels;
      auto own = thread.own_samples.begin();
      const auto add = [&](StackId stack, int64_t start, int64_t length) {
        if (!labels.has_value()) labels = threads_.LabelsOf(thread, builder_);
        if (saved.has_value() && saved->start.has_value()) {
          for (; own != thread.own_samples.end() && own->drawn_at < start + length; ++own)
            builder_.Add(builder_.Event(stack, *labels, *saved->start + own->time), type,
                         own->weight);
          return;
        }
        const SampleId sample = builder_.detail().order && !saved.has_value()
                                    ? builder_.Event(stack, *labels, start)
                                    : builder_.Sample(stack, *labels);
        builder_.Add(sample, type, scale == 1 ? length : length / scale);
      };
      std::move(thread.durations).Nest(builder_, context_.diagnostics, add);
      return true;
    };
    RunInOrder(all.size(), context_.threads, all.size() + 1, [&](size_t index) -> CommitStep {
      all[index].durations.SortCallersFirst();
      return [&, index] { return nest(all[index]); };
    });
    if (!saved.has_value()) builder_.metadata().set_duration_nanos(last_time_ - first_time_);
    builder_.metadata().set_default_sample_type(builder_.sample_type(type).name());
    return std::move(builder_).Finish();
  }

  const ReadContext& context_;
  json::Stream stream_;
  ProfileBuilder builder_;  // For the durations. The samples have their own.
  TextCache frames_{size_t{4} << 20};
  Threads threads_{context_.memory};
  Samples samples_;
  std::optional<int64_t> source_start_;
  json::Document stack_frames_, other_data_;
  int64_t duration_events_ = 0, async_events_ = 0;
  int64_t first_time_ = json::kMaxNanoseconds;
  int64_t last_time_ = -json::kMaxNanoseconds;
};

Match Detect(const json::Outline& outline) {
  using Shape = json::Outline::Shape;
  const auto mentions = [&](absl::string_view key) { return absl::StrContains(outline.text, key); };
  if (outline.Has("traceEvents")) return Match::kCertain;
  // DevTools writes its metadata first, and source maps in it may fill the outline.
  if (outline.Has("metadata") && outline.shape == Shape::kOpen && mentions("\"DevTools\""))
    return Match::kLikely;
  const bool is_array = absl::StartsWith(absl::StripLeadingAsciiWhitespace(outline.text), "[");
  const bool has_events =
      mentions("\"ph\"") && (mentions("\"ts\"") || mentions("\"pid\"")) && mentions("\"name\"");
  return is_array && has_events && outline.shape != Shape::kFollowed ? Match::kLikely : Match::kNo;
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  return TraceReader(input, context).Read();
}

}  // namespace
}  // namespace profconv::chrome_trace

namespace profconv {

Format ChromeTraceFormat() {
  return {.name = "chrome-trace",
          .description = "Chrome's trace events: DevTools, clang -ftime-trace, Perfetto's viewer",
          .input_extensions = {".json"},
          .reader = JsonReader{chrome_trace::Detect, chrome_trace::Read},
          .writer = Writer{.needs = {.order = true, .threads = true},
                           .keeps = {.callers = true,
                                     .labels = {std::string(kPidLabel), std::string(kTidLabel)},
                                     .times = true,
                                     .fractions = true},
                           .for_viewer = true,
                           .write = chrome_trace::Write,
                           .most_for_viewer = 256 << 20}};
}

}  // namespace profconv
