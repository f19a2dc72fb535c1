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
#include "converters/formats/chrome_trace/slicer.h"
#include "converters/formats/chrome_trace/threads.h"

namespace profconv::chrome_trace {
namespace {

// Times are microseconds with three decimals, which a double holds exactly up to about 46 days.
constexpr int64_t kMaxExactNanoseconds = 4'000'000'000'000'000;
constexpr size_t kSamplesInRun = 2048;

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
  ReportMadeUpTimes(profile, true_scale.has_value(), context.diagnostics);

  json::Writer json(out);
  json::WriteSavedType(profile, scale,
                       json.BeginObject().Key("otherData").BeginObject().Key("profconv"));
  json.End().Space("\n").Key("traceEvents").BeginArray();
  Slicer slicer(tree,
                by_time ? Lengths{.usual = UsualDistance(tracks)} : Lengths{.per_weight = scale});
  for (const ThreadTrack& track : tracks) {
    RETURN_IF_ERROR(slicer.Cut(track));
    if (slicer.stretch(track.size() - 1).end > kMaxExactNanoseconds)
      context.diagnostics.Report(Code::kRounded,
                                 "viewers will round the times, since the trace is so long");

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
