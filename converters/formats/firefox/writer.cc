#include "converters/formats/firefox/writer.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/common/json/saved_type.h"
#include "converters/common/writing/thread_tracks.h"
#include "converters/formats/firefox/location.h"

namespace profconv::firefox {
namespace {

constexpr int kGeckoVersion = 24;  // The viewer upgrades older versions, and refuses newer ones.
constexpr uint32_t kMillisecondDecimals = 6;
// How many samples may be written, unless the profile has more. The first gives shares to 0.01%. A
// count of samples may go further, since it then stays the same count.
constexpr int64_t kMaxSteps = 10'000;
constexpr int64_t kMaxCountedSamples = 1'000'000;

// A name in the NameTree is the digit of one of these categories, then the location as JSON.
constexpr char kUserCategory = '0';
constexpr char kKernelCategory = '1';

struct Step {
  int64_t weight = 1;
  bool exact = true;  // Whether every weight is a multiple of it.
  int64_t nanoseconds = json::kMillisecond;
};

Step ChooseStep(const Profile& profile, const std::vector<ThreadTrack>& tracks) {
  const int type = profile.default_type();
  int64_t divisor = 0;
  int64_t entries = 0;
  for (const ThreadTrack& track : tracks) {
    for (const ThreadTrack::Entry& entry : track.entries) divisor = std::gcd(divisor, entry.weight);
    entries += std::ssize(track.entries);
  }
  const int64_t total = profile.Total(type);
  const bool counts_samples =
      profile.type_name(type) == "samples" && profile.type(type).decimals() == 0;
  const int64_t most =
      std::max(entries, counts_samples && total <= kMaxCountedSamples ? total : kMaxSteps);
  Step step = {.weight = counts_samples && total <= most ? 1 : std::max<int64_t>(divisor, 1)};
  if (total / step.weight > most) step = {.weight = total / most + 1, .exact = false};
  if (const std::optional<int64_t> length = NanosecondsPerValue(profile)) {
    step.nanoseconds = static_cast<int64_t>(std::min<__int128_t>(
        static_cast<__int128_t>(*length) * step.weight, json::kMaxNanoseconds / most));
  }
  return step;
}

// Says how many samples of the file each entry becomes. The stacks are laid side by side as in a
// flame graph, and an entry gets the steps that fall on it. So in each thread, the weight of a
// stack with all its callees is right to within one step.
class StepCounter {
 public:
  StepCounter(const NameTree& tree, const Step& step)
      : step_(step), places_(step.exact ? std::vector<uint32_t>() : PlacesInFlameGraph(tree)) {}

  std::vector<int64_t> CountsOf(const std::vector<ThreadTrack::Entry>& entries) {
    std::vector<uint32_t> order(entries.size());
    std::iota(order.begin(), order.end(), 0);
    if (!step_.exact) {
      std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
        return places_[entries[a].node] < places_[entries[b].node];
      });
    }
    std::vector<int64_t> counts(entries.size());
    const auto steps_so_far = [&] { return (sum_ + step_.weight / 2) / step_.weight; };
    for (const uint32_t index : order) {
      const uint64_t before = steps_so_far();
      sum_ += entries[index].weight;
      counts[index] = static_cast<int64_t>(steps_so_far() - before);
    }
    return counts;
  }

 private:
  const Step step_;
  const std::vector<uint32_t> places_;
  uint64_t sum_ = 0;
};

json::Writer& BeginTable(absl::string_view name, std::initializer_list<absl::string_view> columns,
                         json::Writer& json) {
  json.Space("\n").Key(name).BeginObject().Key("schema").BeginObject();
  int64_t index = 0;
  for (const absl::string_view column : columns) json.Key(column).Number(index++);
  return json.End().Key("data").BeginArray();
}

// The stacks and frames that one thread uses.
class ThreadTables {
 public:
  explicit ThreadTables(const NameTree& tree) : tree_(tree) {}

  // As JSON: the row of a stack, or null for the empty stack.
  std::string RowOf(uint32_t node) {
    std::vector<uint32_t> path;
    for (uint32_t at = node; at != 0 && !row_of_node_.contains(at); at = tree_.parent(at))
      path.push_back(at);
    for (; !path.empty(); path.pop_back()) {
      row_of_node_[path.back()] = nodes_.size();
      nodes_.push_back(path.back());
    }
    return KnownRowOf(node);
  }

  void Write(json::Writer& json) const {
    std::vector<uint32_t> names;
    absl::flat_hash_map<uint32_t, int64_t> row_of_name;
    BeginTable("stackTable", {"prefix", "frame"}, json);
    for (const uint32_t node : nodes_) {
      const auto [frame, added] = row_of_name.try_emplace(tree_.name(node), names.size());
      if (added) names.push_back(tree_.name(node));
      json.BeginArray().Raw(KnownRowOf(tree_.parent(node))).Number(frame->second).End();
    }
    BeginTable("frameTable",
               {"location", "relevantForJS", "innerWindowID", "implementation", "optimizations",
                "line", "column", "category", "subcategory"},
               json.End().End());
    for (int64_t row = 0; row < std::ssize(names); ++row) {
      json.BeginArray().Number(row).Raw("false,0,null,null,null,null");
      json.Number(tree_.names()[names[row]][0] - kUserCategory).Number(0).End();
    }
    json.End().End().Space("\n").Key("stringTable").BeginArray();
    for (const uint32_t name : names)
      json.Space("\n").Raw(absl::string_view(tree_.names()[name]).substr(1));
    json.End();
  }

 private:
  std::string KnownRowOf(uint32_t node) const {
    return node != 0 ? absl::StrCat(row_of_node_.at(node)) : "null";
  }

  const NameTree& tree_;
  std::vector<uint32_t> nodes_;
  absl::flat_hash_map<uint32_t, size_t> row_of_node_;
};

std::string Milliseconds(int64_t nanoseconds) {
  return FormatValue(nanoseconds, kMillisecondDecimals);
}

// The samples of one entry are a step apart, or closer if the next entry leaves no room.
void WriteSamples(const ThreadTrack& track, const std::vector<int64_t>& counts, const Step& step,
                  bool has_times, ThreadTables& tables, json::Writer& json) {
  BeginTable("samples", {"stack", "time", "responsiveness"}, json);
  int64_t now = 0;
  for (size_t i = 0; i < counts.size() && json.ok(); ++i) {
    if (counts[i] == 0) continue;
    int64_t distance = step.nanoseconds;
    if (has_times) {
      now = track.entries[i].time;
      const int64_t next = i + 1 < counts.size() ? track.entries[i + 1].time : INT64_MAX;
      distance = std::min(distance, (next - now) / counts[i]);
    }
    const std::string stack = tables.RowOf(track.entries[i].node);
    for (int64_t left = counts[i]; left > 0; --left, now += distance)
      json.BeginArray().Raw(stack).Raw(Milliseconds(now)).Number(0).End();
  }
  json.End().End();
}

void WriteExactSamples(const ThreadTrack& track, bool has_times, ThreadTables& tables,
                       json::Writer& json) {
  BeginTable("exactSamples", {"stack", "weight", "time"}, json);
  for (const ThreadTrack::Entry& entry : track.entries) {
    json.BeginArray().Raw(tables.RowOf(entry.node)).Number(entry.weight);
    if (has_times) json.Raw(Milliseconds(entry.time));
    json.End();
  }
  json.End().End();
}

void WriteMeta(const Profile& profile, const Step& step, json::Writer& json) {
  json.BeginObject().Key("version").Number(kGeckoVersion).Key("product").String("profconv");
  json.Key("interval").Raw(Milliseconds(std::max<int64_t>(step.nanoseconds, 1)));
  json.Key("startTime")
      .Raw(Milliseconds(profile.metadata().time_nanos()))
      .Key("shutdownTime")
      .Null();
  json.Key("processType").Number(0).Key("stackwalk").Number(1).Key("presymbolicated").Raw("true");
  json.Key("markerSchema").BeginArray().End().Key("categories").BeginArray();
  // The viewer needs a grey category, for frames that have none.
  for (const auto& [name, color] :
       {std::pair{"User", "yellow"}, {"Kernel", "orange"}, {"Other", "grey"}}) {
    json.BeginObject().Key("name").String(name).Key("color").String(color);
    json.Key("subcategories").BeginArray().String("Other").End().End();
  }
  json::WriteSavedType(profile, step.weight, json.End().Key("profconv"));
  json.End();
}

void ReportStep(const Profile& profile, const Step& step, Diagnostics& diagnostics) {
  const int type = profile.default_type();
  const uint32_t decimals = profile.type(type).decimals();
  if (step.weight == 1 && decimals == 0 && profile.type_name(type) == "samples") return;
  diagnostics.Report(
      step.exact ? Code::kScaled : Code::kRounded,
      absl::StrCat("the Firefox Profiler only counts samples; each stands for ",
                   FormatValue(step.weight, decimals), " of ", Quoted(profile.type_name(type)),
                   step.exact ? "" : ", and weights are rounded to that"));
}

}  // namespace

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  const NameTree tree(profile, [&](LocationId id) {
    const bool in_kernel = (profile.location(id).marks & ir::KERNEL) != 0;
    return (in_kernel ? kKernelCategory : kUserCategory) +
           JsonString(LocationString(profile.FrameName(id), profile.BinaryOf(id)));
  });
  const std::vector<ThreadTrack> tracks = TracksOfThreads(profile, tree);
  if (tracks.empty()) return AllZeroError(profile);
  const Step step = ChooseStep(profile, tracks);
  ReportStep(profile, step, context.diagnostics);

  json::Writer json(out);
  WriteMeta(profile, step, json.BeginObject().Key("meta"));
  for (const char* key : {"libs", "processes", "pausedRanges"}) json.Key(key).BeginArray().End();
  json.Space("\n").Key("threads").BeginArray();
  StepCounter counter(tree, step);
  for (const ThreadTrack& track : tracks) {
    json.Space("\n").BeginObject().Key("name").String(track.comm);
    json.Key("pid").Raw(track.pid).Key("tid").Raw(track.tid).Key("processType").String("default");
    json.Key("registerTime").Number(0).Key("unregisterTime").Null();
    BeginTable("markers", {"name", "startTime", "endTime", "phase", "category", "data"}, json)
        .End()
        .End();
    ThreadTables tables(tree);
    WriteSamples(track, counter.CountsOf(track.entries), step, profile.has_times(), tables, json);
    if (!step.exact) WriteExactSamples(track, profile.has_times(), tables, json);
    tables.Write(json);
    json.End();
  }
  json.End().End();
  out.Write("\n");
  return absl::OkStatus();
}

}  // namespace profconv::firefox
