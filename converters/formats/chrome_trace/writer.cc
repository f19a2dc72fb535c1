#include "converters/formats/chrome_trace/writer.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/common/json/saved_type.h"
#include "converters/common/writing/thread_tracks.h"

namespace profconv::chrome_trace {
namespace {

// Times are microseconds with three decimals, which a double holds exactly up to about 46 days.
constexpr uint32_t kTimeDecimals = 3;
constexpr int64_t kMaxExactNanoseconds = 4'000'000'000'000'000;

// An X event. Times are in nanoseconds.
struct Slice {
  uint32_t node;
  int64_t start, end;
};

// Turns a thread's samples into slices, callers first.
class Slicer {
 public:
  explicit Slicer(const NameTree& tree) : tree_(tree), is_open_(tree.size()) {}

  // With `at_their_times`, a pause between samples stays. Otherwise the samples lie end to end.
  absl::StatusOr<std::vector<Slice>> Slices(const ThreadTrack& track, int64_t scale,
                                            bool at_their_times) {
    now_ = 0;
    for (const ThreadTrack::Entry& entry : track.entries) {
      const __int128_t length = static_cast<__int128_t>(entry.weight) * scale;
      if (std::max(now_, at_their_times ? entry.time : 0) + length > json::kMaxNanoseconds)
        return InputError("the weights add up to more time than a trace can hold");
      // A pause that is shorter than the sample is only the jitter of the sampling clock.
      if (at_their_times && entry.time - now_ >= (open_.empty() ? 1 : length)) {
        CloseUntil(kNoNode);
        now_ = entry.time;
      }
      Enter(entry.node);
      now_ += static_cast<int64_t>(length);
    }
    CloseUntil(kNoNode);
    return std::exchange(slices_, {});
  }

 private:
  static constexpr uint32_t kNoNode = UINT32_MAX;

  // The empty stack, which is node 0, gets a slice too, but is no caller of the others.
  void Enter(uint32_t node) {
    uint32_t shared = node;
    while (shared != kNoNode && !is_open_[shared]) {
      path_.push_back(shared);
      shared = tree_.parent(shared) != 0 ? tree_.parent(shared) : kNoNode;
    }
    CloseUntil(shared);
    for (; !path_.empty(); path_.pop_back()) {
      is_open_[path_.back()] = true;
      open_.push_back(slices_.size());
      slices_.push_back({path_.back(), now_, now_});
    }
  }

  void CloseUntil(uint32_t node) {
    for (; !open_.empty() && slices_[open_.back()].node != node; open_.pop_back()) {
      Slice& slice = slices_[open_.back()];
      slice.end = now_;
      is_open_[slice.node] = false;
    }
  }

  const NameTree& tree_;
  std::vector<bool> is_open_;
  std::vector<Slice> slices_;
  std::vector<size_t> open_;  // Indexes into slices_, outermost first.
  std::vector<uint32_t> path_;
  int64_t now_ = 0;
};

json::Writer& BeginEvent(absl::string_view phase, const ThreadTrack& track, json::Writer& json) {
  json.Space("\n").BeginObject().Key("ph").String(phase);
  return json.Key("pid").Raw(track.pid).Key("tid").Raw(track.tid);
}

void WriteThread(const ThreadTrack& track, const std::vector<Slice>& slices, const NameTree& tree,
                 json::Writer& json) {
  if (!track.comm.empty()) {
    BeginEvent("M", track, json).Key("name").String("thread_name");
    json.Key("args").BeginObject().Key("name").String(track.comm).End().End();
  }
  const std::string unknown = JsonString(kUnknown);
  for (size_t i = 0; i < slices.size() && json.ok(); ++i) {
    const Slice& slice = slices[i];
    BeginEvent("X", track, json).Key("ts").Raw(FormatValue(slice.start, kTimeDecimals));
    json.Key("dur").Raw(FormatValue(slice.end - slice.start, kTimeDecimals));
    json.Key("name").Raw(slice.node != 0 ? tree.names()[tree.name(slice.node)] : unknown).End();
  }
}

void ReportMadeUpTimes(const Profile& profile, bool is_time, Diagnostics& diagnostics) {
  const int type = profile.default_type();
  if (!is_time) {
    diagnostics.Report(Code::kNotExpressed,
                       absl::StrCat("a trace holds only time, so each ",
                                    FormatValue(1, profile.type(type).decimals()), " of ",
                                    Quoted(profile.type_name(type)), " is drawn as a microsecond"));
  } else if (!profile.has_times()) {
    diagnostics.Report(Code::kNotExpressed,
                       "the samples have no times, so the trace lays them end to end");
  }
}

}  // namespace

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  const NameTree tree(profile, [&](LocationId id) { return JsonString(profile.FrameName(id)); });
  const std::vector<ThreadTrack> tracks = TracksOfThreads(profile, tree);
  if (tracks.empty()) return AllZeroError(profile);
  const std::optional<int64_t> true_scale = NanosecondsPerValue(profile);
  const int64_t scale = true_scale.value_or(json::kMicrosecond);
  ReportMadeUpTimes(profile, true_scale.has_value(), context.diagnostics);

  json::Writer json(out);
  json.BeginObject().Key("otherData").BeginObject().Key("profconv");
  json::WriteSavedType(profile, scale, json);
  json.End().Space("\n").Key("traceEvents").BeginArray();
  Slicer slicer(tree);
  for (const ThreadTrack& track : tracks) {
    ASSIGN_OR_RETURN(const std::vector<Slice> slices,
                     slicer.Slices(track, scale, true_scale.has_value()));
    if (slices.back().end > kMaxExactNanoseconds)
      context.diagnostics.Report(Code::kRounded,
                                 "viewers will round the times, since the trace is so long");
    WriteThread(track, slices, tree, json);
  }
  json.End().End();
  out.Write("\n");
  return absl::OkStatus();
}

}  // namespace profconv::chrome_trace
