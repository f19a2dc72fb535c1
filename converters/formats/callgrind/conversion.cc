#include "converters/formats/callgrind/conversion.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/common/records/call_edges.h"
#include "converters/model/builder.h"
#include "converters/text/words.h"

namespace profconv::callgrind {
namespace {

constexpr int kTicks = 0;
constexpr int kTime = 1;

bool IsFromHaiku(const File& file) {
  return file.creator == "Haiku profile" &&
         file.events == std::vector<std::string>{"Ticks", "Time"};
}

// Gives the file what Haiku's text report has: time in nanoseconds, also for unknown ticks, and
// dropped ticks in no function.
absl::Status AdaptHaiku(File& file, ProfileBuilder& builder, Diagnostics& diagnostics) {
  const bool has_ticks = !file.totals.empty() && file.totals[kTicks] > 0;
  const int64_t interval = has_ticks ? file.totals[kTime] / file.totals[kTicks] : 0;
  bool overflow =
      !file.totals.empty() && __builtin_mul_overflow(file.totals[kTime], 1000, &file.totals[kTime]);
  for (File::Function& function : file.functions) {
    std::vector<int64_t>& self = function.self;
    if (function.object == "<pseudo>") {
      if (function.name == "dropped" && self[kTicks] != 0) {
        diagnostics.Report(Code::kLostSamples, absl::StrCat("the profiler dropped ", self[kTicks],
                                                            " ticks, which are in no function"));
        builder.Declare("dropped", std::exchange(self[kTicks], 0));
      }
      function.name = kUnknown;
      function.object = {};
      overflow |= __builtin_mul_overflow(self[kTicks], interval, &self[kTime]);
    }
    overflow |= __builtin_mul_overflow(self[kTime], 1000, &self[kTime]);
    // "kernel_x86_64:1" has the id of its image.
    const size_t colon = function.object.rfind(':');
    if (colon != std::string::npos && IsDigits(function.object.substr(colon + 1)))
      function.object = function.object.substr(0, colon);
  }
  for (CallEdges::Edge& call : file.calls) call.cost[kTime] *= 1000;
  return overflow ? InputError("the ticks do not fit in 64 bits as nanoseconds") : absl::OkStatus();
}

// The type of each event. The first goes last, as the default.
std::vector<int> AddTypes(const File& file, ProfileBuilder& builder) {
  const std::vector<std::string>& events = file.events;
  std::vector<int> types(events.size());
  if (IsFromHaiku(file)) {
    types[kTicks] = builder.AddSampleType("samples", "count");
    types[kTime] = builder.AddSampleType("cpu", "nanoseconds");
  } else {
    for (size_t i = 1; i <= events.size(); ++i)
      types[i % events.size()] = builder.AddSampleType(events[i % events.size()], "count");
  }
  builder.metadata().set_default_sample_type(
      builder.sample_type(builder.profile().type_count() - 1).name());
  return types;
}

LocationId FrameOf(const File::Function& function, ProfileBuilder& builder) {
  const auto known = [](absl::string_view name) { return name == "???" ? "" : name; };
  Frame frame{
      .name = known(function.name), .binary = known(function.object), .file = known(function.file)};
  if (frame.name.empty()) frame.name = kUnknown;
  if (frame.name == kUnknown) frame.marks |= ir::UNRESOLVED;
  return builder.InternFrame(frame);
}

void AddTheRest(const File& file, const std::vector<int>& types, LabelSetId labels,
                ProfileBuilder& builder, Diagnostics& diagnostics) {
  for (size_t event = 0; event < file.totals.size(); ++event) {
    const int64_t sum = builder.profile().Total(types[event]);
    if (sum == file.totals[event]) continue;
    const bool is_short = sum >= 0 && sum < file.totals[event];
    diagnostics.Report(Code::kSumMismatch,
                       is_short ? "the costs add up to less than the total; the rest is [not shown]"
                                : "the costs do not add up to the total",
                       0,
                       absl::StrCat(sum, " of ", file.totals[event], " ",
                                    builder.profile().type_name(types[event])));
    if (!is_short) continue;
    const StackId hidden = builder.Push(0, builder.InternFrame({.name = kNotShown}));
    builder.Add(builder.Sample(hidden, labels), types[event], file.totals[event] - sum);
  }
}

}  // namespace

absl::StatusOr<Profile> ToProfile(File file, const ReadContext& context) {
  Diagnostics& diagnostics = context.diagnostics;
  ProfileBuilder builder = context.NewBuilder();
  for (const std::string& line : file.header) builder.AddHeaderLine(line);
  LabelSetId labels = 0;
  if (IsFromHaiku(file)) {
    RETURN_IF_ERROR(AdaptHaiku(file, builder, diagnostics));
    labels = builder.InternTextLabels({{kCommLabel, file.command}, {kTidLabel, file.pid}});
  }
  CallEdges graph{.types = AddTypes(file, builder), .edges = std::move(file.calls)};
  graph.functions.reserve(file.functions.size());
  for (File::Function& function : file.functions)
    graph.functions.push_back({FrameOf(function, builder), std::move(function.self)});
  AddEstimatedStacks(graph, labels, builder, diagnostics);
  AddTheRest(file, graph.types, labels, builder, diagnostics);
  return std::move(builder).Finish();
}

}  // namespace profconv::callgrind
