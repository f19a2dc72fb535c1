#include "converters/formats/speedscope/writer.h"

#include <algorithm>
#include <optional>
#include <string>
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
  void Add(const Profile& profile, const NameTree& tree, SampleId sample) {
    const int64_t weight = profile.value(sample, type);
    if (weight == 0) return;
    const uint32_t node = tree.node_of(profile.stack_of(sample));
    const uint32_t fresh = entries.size() + 1;
    const uint32_t row = profile.ordered() ? fresh : rows.FindOrInsert(node, 0, fresh);
    if (row == fresh) entries.push_back({node, 0});
    entries[row - 1].weight += weight;
    total += weight;
  }

  std::string name;
  int type = 0;
  std::vector<Entry> entries;
  PairIndex rows;
  int64_t total = 0;
  double span = 0;  // The nanoseconds from its first sample to its last.
};

std::vector<Track> SideTracks(const Profile& profile, const NameTree& tree) {
  std::vector<Track> tracks = {{std::string(kBeforeType), 0}, {std::string(kAfterType), 1}};
  for (const SampleId sample : SamplesInTimeOrder(profile)) {
    for (Track& track : tracks) track.Add(profile, tree, sample);
  }
  return tracks;
}

std::vector<Track> ThreadTracks(const Profile& profile, const NameTree& tree) {
  const int type = profile.default_type();
  std::vector<Track> tracks;
  for (const Thread& thread : ThreadsOf(profile)) {
    const std::vector<SampleId>& samples = thread.samples;
    Track& track = tracks.emplace_back(Track{.type = type});
    track.name = thread.Name().empty() ? std::string(profile.type_name(type)) : thread.Name();
    for (const SampleId sample : samples) track.Add(profile, tree, sample);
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
  for (size_t i = 0; i < track.entries.size() && json.ok(); ++i)
    json.Space("\n").BeginArray().Raw(frames.Indices(track.entries[i].node)).End();
  json.End().Space("\n").Key("weights").BeginArray();
  for (const Track::Entry& entry : track.entries) json.Raw(FormatValue(entry.weight, decimals));
  json.End().End();
}

}  // namespace

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  const NameTree tree(profile, [&](LocationId id) { return FrameJson(profile, id); });
  const std::vector<Track> tracks =
      profile.is_comparison() ? SideTracks(profile, tree) : ThreadTracks(profile, tree);
  if (std::all_of(tracks.begin(), tracks.end(),
                  [](const Track& track) { return track.entries.empty(); }))
    return AllZeroError(profile);
  for (const Track& track : tracks) {
    const auto is_negative = [](const Track::Entry& entry) { return entry.weight < 0; };
    if (std::any_of(track.entries.begin(), track.entries.end(), is_negative)) {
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
