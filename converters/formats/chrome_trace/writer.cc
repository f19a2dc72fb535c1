#include "converters/formats/chrome_trace/writer.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/common/json/saved_type.h"
#include "converters/common/json/writer.h"
#include "converters/common/writing/thread_tracks.h"
#include "converters/formats/chrome_trace/threads.h"

namespace profconv::chrome_trace {
namespace {

// Times are microseconds with three decimals, which a double holds exactly up to about 46 days.
constexpr int64_t kMaxExactNanoseconds = 4'000'000'000'000'000;
constexpr size_t kSamplesInRun = 2048;
constexpr uint32_t kNoNode = UINT32_MAX;

// Where a sample is drawn, in nanoseconds.
struct Stretch {
  int64_t start, end;
};

// A weight that is a time is drawn as long as it is, so that viewers show exact totals. A pause
// that is shorter than the sample is only the jitter of the sampling clock, and is closed.
absl::StatusOr<std::vector<Stretch>> StretchesByWeight(const ThreadTrack& track, int64_t scale) {
  std::vector<Stretch> stretches(track.size());
  int64_t now = 0;
  for (size_t i = 0; i < track.size(); ++i) {
    const ThreadTrack::Entry entry = track[i];
    const __int128_t length = static_cast<__int128_t>(entry.weight) * scale;
    if (entry.time - now >= (i == 0 ? 1 : length)) now = entry.time;
    if (now + length > json::kMaxNanoseconds)
      return InputError("the weights add up to more time than a trace can hold");
    stretches[i] = {now, now + static_cast<int64_t>(length)};
    now = stretches[i].end;
  }
  return stretches;
}

// Any other sample lasts until the next, or for `usual` if a pause follows.
absl::StatusOr<std::vector<Stretch>> StretchesByTime(const ThreadTrack& track, int64_t usual) {
  if (track[track.size() - 1].time > json::kMaxNanoseconds / 2)
    return InputError("the samples span more time than a trace can hold");
  std::vector<Stretch> stretches(track.size());
  int64_t now = 0;
  for (size_t i = 0; i < track.size(); ++i) {
    const int64_t start = std::max(now, track[i].time);
    const int64_t gap = i + 1 < track.size() ? track[i + 1].time - start : usual;
    now = start + (gap < 2 * usual ? std::max<int64_t>(gap, 1) : usual);
    stretches[i] = {start, now};
  }
  return stretches;
}

// A frame is drawn as one slice for as long as samples follow each other closely and all have it.
class Slicer {
 public:
  explicit Slicer(const NameTree& tree) : tree_(tree), depths_(tree.size(), 1) {
    for (uint32_t node = 1; node < tree.size(); ++node) {
      if (tree.parent(node) != 0) depths_[node] = depths_[tree.parent(node)] + 1;
    }
  }

  void Cut(const ThreadTrack& track, std::vector<Stretch> stretches) {
    track_ = &track;
    stretches_ = std::move(stretches);
    shared_.assign(track.size(), 0);
    next_shallower_.assign(track.size(), 0);
    for (size_t i = 1; i < track.size(); ++i) {
      if (stretches_[i].start == stretches_[i - 1].end)
        shared_[i] = SharedDepth(track[i - 1].node, track[i].node);
    }
    for (size_t i = track.size(); i-- > 0;) {
      uint32_t next = i + 1;
      while (next < track.size() && shared_[next] >= shared_[i]) next = next_shallower_[next];
      next_shallower_[i] = next;
    }
  }

  const Stretch& stretch(size_t sample) const { return stretches_[sample]; }

  // Gives the node and the end of each slice that starts at a sample, callees first. The empty
  // stack, which is node 0, has a slice too.
  void SlicesFrom(size_t sample, std::vector<std::pair<uint32_t, int64_t>>& slices) const {
    slices.clear();
    size_t after = sample + 1;
    for (uint32_t node = (*track_)[sample].node; node != kNoNode && depths_[node] > shared_[sample];
         node = CallerOf(node)) {
      while (after < shared_.size() && shared_[after] >= depths_[node])
        after = next_shallower_[after];
      slices.emplace_back(node, stretches_[after - 1].end);
    }
  }

 private:
  uint32_t CallerOf(uint32_t node) const {
    return tree_.parent(node) != 0 ? tree_.parent(node) : kNoNode;
  }

  uint32_t SharedDepth(uint32_t a, uint32_t b) const {
    // A caller has a lower number than its callees.
    while (a != b && a != kNoNode && b != kNoNode) (a > b ? a : b) = CallerOf(std::max(a, b));
    return a == b && a != kNoNode ? depths_[a] : 0;
  }

  const NameTree& tree_;
  std::vector<uint32_t> depths_;
  const ThreadTrack* track_ = nullptr;
  // For each sample: where it is, how many slices it continues, and the next that continues fewer.
  std::vector<Stretch> stretches_;
  std::vector<uint32_t> shared_, next_shallower_;
};

void AppendMicroseconds(int64_t nanoseconds, std::string& out) {
  char text[32];
  char* end = std::to_chars(text, text + 20, nanoseconds / 1000).ptr;
  if (int64_t rest = nanoseconds % 1000; rest != 0) {
    *end++ = '.';
    for (; rest != 0; rest = rest % 100 * 10) *end++ = static_cast<char>('0' + rest / 100);
  }
  out.append(text, end);
}

// `ids` are the members pid and tid. Each event starts with a comma.
void WriteSlices(const ThreadTrack& track, const Slicer& slicer, const NameTree& tree,
                 const std::string& ids, Output& out) {
  const std::string unknown = JsonString(kUnknown);
  const std::string first = absl::StrCat(",\n{\"ph\":\"X\",", ids, ",\"ts\":");
  out.WriteInParallel(
      track.size(), kSamplesInRun / 8,
      [&, slices = std::vector<std::pair<uint32_t, int64_t>>(), head = first](
          size_t sample, std::string& bytes) mutable {
        const int64_t start = slicer.stretch(sample).start;
        head.resize(first.size());
        AppendMicroseconds(start, head);
        head += ",\"dur\":";
        for (slicer.SlicesFrom(sample, slices); !slices.empty(); slices.pop_back()) {
          const auto [node, end] = slices.back();
          AppendMicroseconds(end - start, bytes += head);
          (bytes += ",\"name\":").append(node != 0 ? tree.names()[tree.name(node)] : unknown) +=
              '}';
        }
      });
}

void WriteOwnSamples(const ThreadTrack& track, const Slicer& slicer, const std::string& ids,
                     Output& out) {
  out.WriteInParallel(track.size(), 4 * kSamplesInRun, [&](size_t i, std::string& bytes) {
    if (i % kSamplesInRun == 0)
      absl::StrAppend(&bytes, ",\n{\"ph\":\"M\",", ids, ",\"name\":\"", kOwnSamplesEvent,
                      "\",\"args\":{\"rows\":[");
    const ThreadTrack::Entry entry = track[i];
    const bool is_last = i + 1 == track.size() || (i + 1) % kSamplesInRun == 0;
    absl::StrAppend(&bytes, entry.time - (i > 0 ? track[i - 1].time : 0), ",",
                    slicer.stretch(i).start - entry.time, ",", entry.weight, is_last ? "]}}" : ",");
  });
}

void ReportMadeUpTimes(const Profile& profile, bool is_time, Diagnostics& diagnostics) {
  const int type = profile.default_type();
  const std::string name = Quoted(profile.type_name(type));
  if (!is_time) {
    diagnostics.Report(Code::kNotExpressed,
                       profile.has_times()
                           ? absl::StrCat("a trace holds only time, so it shows when the samples "
                                          "were taken, and not their ",
                                          name)
                           : absl::StrCat("a trace holds only time, so each ",
                                          FormatValue(1, profile.type(type).decimals()), " of ",
                                          name, " is drawn as a microsecond"));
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
  const bool by_time = profile.has_times() && !true_scale.has_value();
  const int64_t usual = by_time ? UsualDistance(tracks) : 0;
  ReportMadeUpTimes(profile, true_scale.has_value(), context.diagnostics);

  json::Writer json(out);
  json::WriteSavedType(profile, scale,
                       json.BeginObject().Key("otherData").BeginObject().Key("profconv"));
  json.End().Space("\n").Key("traceEvents").BeginArray();
  Slicer slicer(tree);
  for (const ThreadTrack& track : tracks) {
    ASSIGN_OR_RETURN(std::vector<Stretch> stretches,
                     by_time ? StretchesByTime(track, usual) : StretchesByWeight(track, scale));
    if (stretches.back().end > kMaxExactNanoseconds)
      context.diagnostics.Report(Code::kRounded,
                                 "viewers will round the times, since the trace is so long");
    slicer.Cut(track, std::move(stretches));
    const std::string ids = absl::StrCat("\"pid\":", track.pid, ",\"tid\":", track.tid);
    json.Space("\n").BeginObject().Key("ph").String("M").Raw(ids).Key("name").String("thread_name");
    json.Key("args").BeginObject().Key("name").String(track.comm).End().End();
    WriteSlices(track, slicer, tree, ids, out);
    if (profile.has_times()) WriteOwnSamples(track, slicer, ids, out);
  }
  json.End().End();
  out.Write("\n");
  return absl::OkStatus();
}

}  // namespace profconv::chrome_trace
