#include "converters/formats/callgrind/conversion.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/status.h"
#include "converters/common/stacks/call_edges.h"
#include "converters/common/values/event_types.h"
#include "converters/formats/callgrind/own_files.h"
#include "converters/model/builder.h"
#include "converters/model/units.h"
#include "converters/text/words.h"

namespace profconv::callgrind {
namespace {

constexpr int kTicks = 0;
constexpr int kTime = 1;

bool IsFromHaiku(const File& file) {
  return file.creator == "Haiku profile" &&
         file.events == std::vector<std::string>{"Ticks", "Time"};
}

// Makes the costs those of Haiku's text report: time is in nanoseconds, unknown ticks have a time
// too, and dropped ticks are in no function.
absl::Status AdaptHaiku(File& file, ProfileBuilder& builder, Diagnostics& diagnostics) {
  const bool has_ticks = !file.totals.empty() && file.totals[kTicks] > 0;
  const int64_t interval = has_ticks ? file.totals[kTime] / file.totals[kTicks] : 0;
  bool overflow =
      !file.totals.empty() && __builtin_mul_overflow(file.totals[kTime], 1000, &file.totals[kTime]);
  for (CallGraph::Function& function : file.graph.functions) {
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
    // The number in "kernel_x86_64:1" is the id of the image, and no part of its name.
    const size_t colon = function.object.rfind(':');
    if (colon != std::string::npos && IsDigits(function.object.substr(colon + 1)))
      function.object = function.object.substr(0, colon);
  }
  for (CallEdges::Edge& call : file.graph.calls) call.cost[kTime] *= 1000;
  return overflow ? InputError("the ticks do not fit in 64 bits as nanoseconds") : absl::OkStatus();
}

// Some names of events state a unit of time: Xdebug's "Time_(10ns)", "cpu(ms)", or just "ns".
int AddForeignType(const std::string& event, ProfileBuilder& builder) {
  const absl::string_view name = event;
  const absl::string_view unit = absl::StripSuffix(name.substr(name.rfind('(') + 1), ")");
  if (unit == "10ns") {
    const int type = builder.AddSampleType(event, "microseconds");
    builder.sample_type(type).set_decimals(2);
    return type;
  }
  return builder.AddSampleType(event,
                               unit.size() > 1 && SizeOfUnit(unit).is_time() ? unit : "count");
}

int AddType(const File& file, const std::string& event, ProfileBuilder& builder) {
  const auto text = file.long_names.find(event);
  if (file.creator != kOwnCreator || text == file.long_names.end())
    return AddForeignType(event, builder);
  const LongName long_name = LongName::Parse(text->second);
  const int type = builder.AddSampleType(long_name.name, long_name.unit);
  builder.sample_type(type).set_decimals(long_name.decimals);
  return type;
}

// Returns the sample type of each event.
std::vector<int> AddTypes(const File& file, ProfileBuilder& builder) {
  if (IsFromHaiku(file)) {
    std::vector<int> types = {builder.AddSampleType("samples", "count"),
                              builder.AddSampleType("cpu", "nanoseconds")};
    builder.metadata().set_default_sample_type(builder.sample_type(types[kTime]).name());
    return types;
  }
  return AddEventTypes(file.events.size(), builder,
                       [&](size_t event) { return AddType(file, file.events[event], builder); });
}

LocationId FrameOf(const CallGraph::Function& function, ProfileBuilder& builder) {
  const auto known = [](absl::string_view name) { return name == "???" ? "" : name; };
  Frame frame{
      .name = known(function.name), .binary = known(function.object), .file = known(function.file)};
  if (frame.name.empty()) frame.name = kUnknown;
  if (frame.name == kUnknown) frame.marks |= ir::UNRESOLVED;
  return builder.InternFrame(frame);
}

// Cost that the file declares, but has in no function, goes to [not shown].
void AddTotals(const File& file, const std::vector<int>& types, LabelSetId labels,
               ProfileBuilder& builder, const ReadContext& context) {
  for (size_t event = 0; event < file.totals.size(); ++event) {
    const int64_t total = file.totals[event];
    const absl::string_view name = builder.profile().type_name(types[event]);
    if (builder.profile().FindType(name) == types[event]) {  // Two events may share a name.
      context.claims.push_back({.type = std::string(name),
                                .value = static_cast<double>(total),
                                .source = "the file",
                                .line = file.totals_line});
    }
    const int64_t sum = builder.profile().Total(types[event]);
    if (sum < 0 || sum >= total) continue;
    context.diagnostics.Report(Code::kSumMismatch,
                               "the costs add up to less than the total; the rest is [not shown]",
                               file.totals_line, absl::StrCat(sum, " of ", total, " ", name));
    const StackId hidden = builder.Push(0, builder.InternFrame({.name = kNotShown}));
    builder.Add(builder.Sample(hidden, labels), types[event], total - sum);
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
  // profconv gives a recursive call no cost, and Xdebug leaves memory that was freed out of a call.
  const bool is_own = file.creator == kOwnCreator;
  CallEdges graph{.types = AddTypes(file, builder),
                  .edges = std::move(file.graph.calls),
                  .callees_are_never_roots = is_own || file.IsFromXdebug()};
  graph.functions.reserve(file.graph.functions.size());
  for (CallGraph::Function& function : file.graph.functions) {
    const bool is_made_up = is_own && function.name == kRootFunction &&
                            std::all_of(function.self.begin(), function.self.end(),
                                        [](int64_t cost) { return cost == 0; });
    graph.functions.push_back(
        {is_made_up ? 0 : FrameOf(function, builder), std::move(function.self)});
  }
  AddEstimatedStacks(graph, labels, builder, context);
  AddTotals(file, graph.types, labels, builder, context);
  return std::move(builder).Finish();
}

}  // namespace profconv::callgrind
