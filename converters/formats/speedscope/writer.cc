#include "converters/formats/speedscope/writer.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/common/json/saved_type.h"
#include "converters/common/json/writer.h"
#include "converters/common/writing/thread_tracks.h"
#include "converters/model/intern/pair_index.h"
#include "converters/model/meaning.h"
#include "converters/model/name_tree.h"
#include "converters/model/threads.h"

namespace profconv::speedscope {
namespace {

constexpr int64_t kMaxExactDouble = int64_t{1} << 53;

// One of the file's profiles.
struct Track {
  struct Entry {
    uint32_t node;
    int64_t weight;
  };

  // Where there is no order to keep, samples that would look alike are summed.
  Track(const Profile& source, const NameTree& nodes, int of_type, std::string title,
        std::vector<SampleId> ids)
      : profile(source),
        tree(nodes),
        name(std::move(title)),
        type(of_type),
        samples(std::move(ids)) {
    std::erase_if(samples, [&](SampleId sample) { return profile.value(sample, type) == 0; });
    PairIndex rows;
    for (const SampleId sample : samples) {
      const Entry entry = EntryOf(sample);
      total += entry.weight;
      if (profile.ordered()) continue;
      const uint32_t row = rows.FindOrInsert(entry.node, 0, sums.size() + 1);
      if (row > sums.size()) sums.push_back({entry.node, 0});
      sums[row - 1].weight += entry.weight;
    }
  }

  Entry EntryOf(SampleId sample) const {
    return {tree.node_of(profile.stack_of(sample)), profile.value(sample, type)};
  }
  size_t size() const { return profile.ordered() ? samples.size() : sums.size(); }
  Entry operator[](size_t i) const { return profile.ordered() ? EntryOf(samples[i]) : sums[i]; }

  const Profile& profile;
  const NameTree& tree;

  std::string name;
  int type;
  std::vector<SampleId> samples;
  std::vector<Entry> sums;
  int64_t total = 0;
  double span = 0;  // The nanoseconds from its first sample to its last.
};

std::vector<Track> SideTracks(const Profile& profile, const NameTree& tree) {
  std::vector<Track> tracks;
  for (const absl::string_view side : {kBeforeType, kAfterType})
    tracks.emplace_back(profile, tree, tracks.size(), std::string(side),
                        SamplesInTimeOrder(profile));
  return tracks;
}

std::vector<Track> ThreadTracks(const Profile& profile, const NameTree& tree) {
  const int type = profile.default_type();
  std::vector<Track> tracks;
  for (Thread& thread : ThreadsOf(profile)) {
    const std::string name =
        thread.Name().empty() ? std::string(profile.type_name(type)) : thread.Name();
    Track& track = tracks.emplace_back(profile, tree, type, name, std::move(thread.samples));
    const std::vector<SampleId>& samples = track.samples;
    if (profile.has_times()) {
      track.span = static_cast<double>(profile.time_of(samples.back())) -
                   static_cast<double>(profile.time_of(samples.front()));
    }
  }
  return tracks;
}

void ReportIdleTime(const Profile& profile, const Track& track, Diagnostics& diagnostics) {
  // Less idle time than this hardly bends the timeline.
  constexpr double kMostSpanPerWeight = 1.25;
  const std::optional<int64_t> length = NanosecondsPerValue(profile);
  if (length.has_value() && track.span > kMostSpanPerWeight * static_cast<double>(track.total) *
                                             static_cast<double>(*length)) {
    diagnostics.Report(Code::kNotExpressed,
                       "the timeline leaves out idle time, which --to chrome-trace keeps");
  }
}

std::string FrameJson(const Profile& profile, LocationId location) {
  const Function function = profile.function(profile.location(location).function);
  return json::ToString([&](json::Writer& json) {
    json.BeginObject().Key("name").String(profile.FrameName(location));
    if (function.file != 0) json.Key("file").String(profile.string(function.file));
    if (function.start_line > 0) json.Key("line").Number(function.start_line);
    if (function.start_column > 0) json.Key("col").Number(function.start_column);
    json.End();
  });
}

// speedscope tells frames apart by their index, so equal frames must share one.
class FrameTable {
 public:
  explicit FrameTable(const NameTree& tree) : tree_(tree), index_of_(tree.names().size()) {}

  // The indices of a stack's frames, root first, between commas.
  const std::string& Indices(uint32_t node) {
    for (; node != 0; node = tree_.parent(node)) names_.push_back(tree_.name(node));
    indices_.clear();
    for (; !names_.empty(); names_.pop_back()) {
      std::string& index = index_of_[names_.back()];
      if (index.empty()) {
        index = absl::StrCat(used_.size(), ",");
        used_.push_back(names_.back());
      }
      indices_ += index;
    }
    if (!indices_.empty()) indices_.pop_back();
    return indices_;
  }

  // The frames that Indices() has numbered.
  void Write(json::Writer& json) const {
    json.BeginArray();
    for (const uint32_t name : used_) json.Space("\n").Raw(tree_.names()[name]);
    json.End();
  }

 private:
  const NameTree& tree_;
  std::vector<std::string> index_of_;
  std::vector<uint32_t> used_;
  std::vector<uint32_t> names_;
  std::string indices_;
};

absl::string_view UnitName(absl::string_view unit) {
  for (const absl::string_view known :
       {"nanoseconds", "microseconds", "milliseconds", "seconds", "bytes"}) {
    if (unit == known) return known;
  }
  return "none";
}

void WriteTrack(const Profile& profile, const Track& track, FrameTable& frames,
                json::Writer& json) {
  const uint32_t decimals = profile.type(track.type).decimals();
  json.BeginObject().Key("type").String("sampled").Key("name").String(track.name);
  json.Key("unit").String(UnitName(profile.type_unit(track.type)));
  json.Key("startValue").Number(0).Key("endValue").Raw(FormatValue(track.total, decimals));
  json.Key("samples").BeginArray();
  for (size_t i = 0; i < track.size() && json.ok(); ++i)
    json.Space("\n").BeginArray().Raw(frames.Indices(track[i].node)).End();
  json.End().Space("\n").Key("weights").BeginArray();
  for (size_t i = 0; i < track.size(); ++i) json.Raw(FormatValue(track[i].weight, decimals));
  json.End().End();
}

}  // namespace

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  const NameTree tree(profile, [&](LocationId id) { return FrameJson(profile, id); });
  const std::vector<Track> tracks =
      profile.is_comparison() ? SideTracks(profile, tree) : ThreadTracks(profile, tree);
  if (std::all_of(tracks.begin(), tracks.end(),
                  [](const Track& track) { return track.size() == 0; }))
    return AllZeroError(profile);
  for (const Track& track : tracks) {
    for (size_t i = 0; i < track.size(); ++i) {
      if (track[i].weight >= 0) continue;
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
  ReportIdleTime(profile, *heaviest, context.diagnostics);

  json::Writer json(out);
  json.BeginObject().Key("$schema").String("https://www.speedscope.app/file-format-schema.json");
  json.Key("exporter")
      .String("profconv")
      .Key("name")
      .String(profile.type_name(profile.default_type()));
  json::WriteCaveats(profile, json);
  json.Key("activeProfileIndex").Number(heaviest - tracks.begin());
  FrameTable frames(tree);
  json.Space("\n").Key("profiles").BeginArray();
  for (const Track& track : tracks) WriteTrack(profile, track, frames, json.Space("\n"));
  frames.Write(json.End().Space("\n").Key("shared").BeginObject().Key("frames"));
  json.End().End();
  out.Write("\n");
  return absl::OkStatus();
}

}  // namespace profconv::speedscope
