#include "converters/formats/firefox/writer.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "converters/base/path.h"
#include "converters/common/json/saved_type.h"
#include "converters/common/writing/thread_tracks.h"
#include "converters/formats/firefox/thread_tables.h"
#include "converters/model/meaning.h"
#include "converters/model/units.h"

namespace profconv::firefox {
namespace {

// The viewer upgrades older versions, and refuses newer ones.
constexpr int kGeckoVersion = 24;
constexpr int kProcessedVersion = 49;

std::string Milliseconds(int64_t nanoseconds) { return FormatValue(nanoseconds, /*decimals=*/6); }

// Which of the viewer's three kinds of weight the default type becomes.
struct Weighting {
  static Weighting Of(const Profile& profile) {
    constexpr int64_t kMaxExactNanoseconds = 1'000'000'000'000'000;  // As milliseconds in a double.
    const int type = profile.default_type();
    const UnitSize unit = SizeOfUnit(profile.type_unit(type));
    const int64_t scale = NanosecondsPerValue(profile).value_or(0);
    if (unit.is_time() && scale > 0 && profile.Total(type) <= kMaxExactNanoseconds / scale)
      return {"tracing-ms", scale, true};
    return {unit.is_memory() && unit.size == 1 ? "bytes" : "samples"};
  }

  absl::string_view kind;
  int64_t scale = 1;  // The nanoseconds of a stored 1.
  bool is_time = false;
};

void WriteMeta(const Profile& profile, const Weighting& weighting, int64_t interval,
               json::Writer& json) {
  int64_t start = 0;
  if (!profile.metadata().has_clock_origin() || !profile.has_times() ||
      __builtin_add_overflow(profile.metadata().clock_origin(), StartOfTracks(profile), &start))
    start = profile.metadata().time_nanos();
  json.BeginObject()
      .Key("version")
      .Number(kGeckoVersion)
      .Key("preprocessedProfileVersion")
      .Number(kProcessedVersion);
  std::vector<std::string> heading = Caveats(profile, profile.default_type());
  heading.emplace(heading.begin(), profile.type_name(profile.default_type()));
  json.Key("product").String(absl::StrJoin(heading, ". "));
  json.Key("interval").Raw(Milliseconds(interval)).Key("startTime").Raw(Milliseconds(start));
  json.Key("processType").Number(0).Key("stackwalk").Number(1).Key("symbolicated").Raw("true");
  json.Key("usesOnlyOneStackType").Raw("true").Key("sourceCodeIsNotOnSearchfox").Raw("true");
  json.Key("markerSchema").BeginArray().End().Key("categories").BeginArray();
  // The viewer needs a grey category, for frames that have none.
  for (const auto& [name, color] :
       {std::pair{"User", "yellow"}, {"Kernel", "orange"}, {"Other", "grey"}}) {
    json.BeginObject().Key("name").String(name).Key("color").String(color);
    json.Key("subcategories").BeginArray().String("Other").End().End();
  }
  json::WriteSavedType(profile, weighting.scale, json.End().Key("profconv"));
  json.End();
}

void WriteLibraries(const FrameTree& frames, json::Writer& json) {
  json.BeginArray();
  for (const absl::string_view path : frames.libraries) {
    json.Space("\n").BeginObject().Key("name").String(BaseName(path)).Key("path").String(path);
    json.Key("debugName").String(BaseName(path)).Key("debugPath").String(path);
    json.Key("breakpadId").String("").Key("codeId").Null().Key("arch").Null().End();
  }
  json.End();
}

void WriteSamples(const ThreadTrack& track, const Weighting& weighting, bool has_times,
                  ThreadTables& tables, json::Writer& json) {
  json.BeginObject()
      .Key("length")
      .Number(std::ssize(track))
      .Key("weightType")
      .String(weighting.kind);
  json.Space("\n").Key("stack").BeginArray();
  for (size_t i = 0; i < track.size(); ++i) {
    const int64_t row = tables.RowOf(track[i].node);
    row >= 0 ? json.Number(row) : json.Null();
  }
  json.End().Space("\n").Key("weight").BeginArray();
  for (size_t i = 0; i < track.size(); ++i)
    weighting.is_time ? json.Raw(Milliseconds(track[i].weight * weighting.scale))
                      : json.Number(track[i].weight);
  json.End().Space("\n").Key("time").BeginArray();
  // Samples that have no times lie end to end.
  int64_t end = 0;
  for (size_t i = 0; i < track.size(); ++i) {
    json.Raw(Milliseconds(has_times ? track[i].time : end));
    end += weighting.is_time ? track[i].weight * weighting.scale : json::kMillisecond;
  }
  json.End().End();
}

}  // namespace

absl::Status Write(const Profile& profile, const WriteContext& /*context*/, Output& out) {
  const FrameTree frames(profile);
  const std::vector<ThreadTrack> tracks = TracksOfThreads(profile, frames.tree);
  if (tracks.empty()) return AllZeroError(profile);
  const Weighting weighting = Weighting::Of(profile);
  json::Writer json(out);
  WriteMeta(profile, weighting, UsualDistance(tracks), json.BeginObject().Key("meta"));
  WriteLibraries(frames, json.Key("libs"));
  json.Key("pages").BeginArray().End().Space("\n").Key("threads").BeginArray();
  for (const ThreadTrack& track : tracks) {
    // The layout has the id of a process as a string.
    const std::string pid = track.pid[0] == '"' ? track.pid : JsonString(track.pid);
    json.Space("\n")
        .BeginObject()
        .Key("name")
        .String(track.comm)
        .Key("pid")
        .Raw(pid)
        .Key("tid")
        .Raw(track.tid);
    json.Key("isMainThread")
        .Raw(track.pid == track.tid ? "true" : "false")
        .Key("processType")
        .String("default");
    json.Key("processStartupTime")
        .Number(0)
        .Key("processShutdownTime")
        .Null()
        .Key("pausedRanges")
        .BeginArray()
        .End();
    json.Key("registerTime").Number(0).Key("unregisterTime").Null();
    ThreadTables tables(frames);
    WriteSamples(track, weighting, profile.has_times(), tables, json.Key("samples"));
    tables.Write(json);
    json.End();
  }
  json.End().End();
  out.Write("\n");
  return absl::OkStatus();
}

}  // namespace profconv::firefox
