#include "converters/formats/speedscope/writer.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/formats/losses.h"

namespace profconv::speedscope {
namespace {

constexpr int64_t kMaxExactDouble = int64_t{1} << 53;

// One of the file's profiles.
struct Track {
  std::string name;
  int type = 0;
  std::vector<SampleId> samples;
  int64_t total = 0;

  void Add(const Profile& profile, SampleId sample) {
    if (profile.value(sample, type) == 0) return;
    samples.push_back(sample);
    total += profile.value(sample, type);
  }
};

std::vector<SampleId> InTimeOrder(const Profile& profile) {
  std::vector<SampleId> samples(profile.sample_count());
  for (SampleId sample = 0; sample < samples.size(); ++sample) samples[sample] = sample;
  const auto earlier = [&](SampleId a, SampleId b) {
    return profile.time_of(a) < profile.time_of(b);
  };
  if (profile.has_times() && !std::is_sorted(samples.begin(), samples.end(), earlier)) {
    std::stable_sort(samples.begin(), samples.end(), earlier);
  }
  return samples;
}

std::vector<Track> SideTracks(const Profile& profile) {
  std::vector<Track> tracks = {{std::string(kBeforeType), 0}, {std::string(kAfterType), 1}};
  for (const SampleId sample : InTimeOrder(profile)) {
    for (Track& track : tracks) track.Add(profile, sample);
  }
  return tracks;
}

// A thread that renames itself, or calls exec, stays one track and has its last name.
std::vector<Track> ThreadTracks(const Profile& profile) {
  struct Thread {
    std::string key, name;
  };
  const int type = profile.default_type();
  std::vector<Thread> threads(profile.label_set_count());
  for (LabelSetId labels = 0; labels < threads.size(); ++labels) {
    const std::string comm = profile.LabelText(labels, kCommLabel);
    const std::string pid = profile.LabelText(labels, kPidLabel);
    const std::string tid = profile.LabelText(labels, kTidLabel);
    const std::string id = absl::StrCat(pid, pid.empty() || tid.empty() ? "" : "/", tid);
    if (id.empty()) {
      threads[labels] = {absl::StrCat("comm ", comm),
                         comm.empty() ? std::string(profile.type_name(type)) : comm};
    } else {
      threads[labels] = {id, absl::StrCat(comm.empty() ? "thread" : comm, " (", id, ")")};
    }
  }
  std::vector<Track> tracks;
  absl::flat_hash_map<absl::string_view, size_t> track_of;
  for (const SampleId sample : InTimeOrder(profile)) {
    if (profile.value(sample, type) == 0) continue;
    const Thread& thread = threads[profile.labels_of(sample)];
    const auto [it, added] = track_of.try_emplace(thread.key, tracks.size());
    if (added) tracks.push_back({.type = type});
    Track& track = tracks[it->second];
    if (track.name != thread.name) track.name = thread.name;
    track.Add(profile, sample);
  }
  return tracks;
}

// speedscope tells frames apart by their index, so each name and file must have only one.
class FrameTable {
 public:
  explicit FrameTable(const Profile& profile)
      : profile_(profile), index_of_(profile.location_count()) {}

  // With a comma after it.
  const std::string& IndexOf(LocationId location) {
    std::string& index = index_of_[location];
    if (!index.empty()) return index;
    const Function function = profile_.function(profile_.location(location).function);
    std::string json = absl::StrCat("{\"name\":", JsonString(profile_.FrameName(location)));
    if (function.file != 0)
      absl::StrAppend(&json, ",\"file\":", JsonString(profile_.string(function.file)));
    if (function.start_line > 0) absl::StrAppend(&json, ",\"line\":", function.start_line);
    const auto [it, added] = indices_.try_emplace(json, indices_.size());
    if (added) absl::StrAppend(&json_, json_.empty() ? "\n" : ",\n", json, "}");
    return index = absl::StrCat(it->second, ",");
  }

  const std::string& json() const { return json_; }

 private:
  const Profile& profile_;
  std::vector<std::string> index_of_;
  absl::flat_hash_map<std::string, size_t> indices_;
  std::string json_;
};

absl::string_view UnitName(absl::string_view unit) {
  for (const absl::string_view known :
       {"nanoseconds", "microseconds", "milliseconds", "seconds", "bytes"}) {
    if (unit == known) return known;
  }
  return "none";
}

void WriteTrack(const Profile& profile, const Track& track, FrameTable& frames, Output& out) {
  const uint32_t decimals = profile.type(track.type).decimals();
  out.Write(R"({"type":"sampled","name":)", JsonString(track.name), R"(,"unit":")",
            UnitName(profile.type_unit(track.type)), R"(","startValue":0,"endValue":)",
            FormatValue(track.total, decimals), R"(,"samples":[)");
  std::vector<LocationId> stack;
  std::string indices;
  for (size_t i = 0; i < track.samples.size() && out.ok(); ++i) {
    profile.Unwind(profile.stack_of(track.samples[i]), stack);
    indices.clear();
    for (auto frame = stack.rbegin(); frame != stack.rend(); ++frame)
      indices += frames.IndexOf(*frame);
    if (!indices.empty()) indices.pop_back();
    out.Write(i == 0 ? "\n[" : ",\n[", indices, "]");
  }
  out.Write("],\n\"weights\":[");
  for (size_t i = 0; i < track.samples.size(); ++i) {
    out.Write(i == 0 ? "" : ",",
              FormatValue(profile.value(track.samples[i], track.type), decimals));
  }
  out.Write("]}");
}

}  // namespace

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  if (!profile.is_comparison()) ReportOtherTypes(profile, context.diagnostics);
  const std::vector<Track> tracks =
      profile.is_comparison() ? SideTracks(profile) : ThreadTracks(profile);
  if (tracks.empty()) return AllZeroError(profile);
  for (const Track& track : tracks) {
    const auto is_negative = [&](SampleId sample) { return profile.value(sample, track.type) < 0; };
    if (std::any_of(track.samples.begin(), track.samples.end(), is_negative)) {
      return InputError(
          "the profile has negative weights, which speedscope rejects; pprof shows them");
    }
    if (track.total > kMaxExactDouble) {
      context.diagnostics.Report(Code::kRounded, "speedscope will round totals above 2^53");
    }
  }
  const auto heaviest =
      std::max_element(tracks.begin(), tracks.end(),
                       [](const Track& a, const Track& b) { return a.total < b.total; });

  out.Write(
      R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"profconv","name":)",
      JsonString(profile.type_name(profile.default_type())), R"(,"activeProfileIndex":)",
      heaviest - tracks.begin(), ",\n\"profiles\":[\n");
  FrameTable frames(profile);
  for (const Track& track : tracks) {
    if (&track != &tracks.front()) out.Write(",\n");
    WriteTrack(profile, track, frames, out);
  }
  out.Write("],\n\"shared\":{\"frames\":[", frames.json(), "]}}\n");
  return absl::OkStatus();
}

}  // namespace profconv::speedscope
