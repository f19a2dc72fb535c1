#include "converters/formats/perf_script/recording.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/common/perf/broken_stacks.h"
#include "converters/common/perf/event_order.h"
#include "converters/common/perf/names.h"

namespace profconv::perf_script {

Recording::Recording(const ReadContext& context)
    : context_(context),
      builder_(context.NewBuilder()),
      frames_(builder_, context.memory),
      keeps_addresses_(context.detail.addresses) {
  builder_.AddSampleType("samples", "count");
}

SharedFrames::Id InternFrame(const FrameLine& line, bool with_address, SharedFrames::Lane& lane) {
  Frame frame{.name = line.symbol,
              .binary = line.binary == kUnknown ? "" : line.binary,
              .file = line.file,
              .line = line.line,
              .marks = ir::FILE_OF_LINE};
  if (line.inlined) frame.marks |= ir::INLINED;
  if (perf::IsKernel(line.binary, line.address)) frame.marks |= ir::KERNEL;
  std::string name;
  if (line.symbol.empty() || line.symbol == kUnknown) {
    // The symbol is empty if -F left it out.
    frame.name = name = line.symbol.empty() ? absl::StrCat("0x", absl::Hex(line.address))
                                            : perf::UnresolvedName(frame.binary);
    frame.marks |= ir::UNRESOLVED;
  }
  if (with_address) frame.address = line.address;
  return lane.Intern(frame);
}

void JoinInlinedFrames(SharedFrames::Id caller, absl::Span<SharedFrames::Id> frames,
                       SharedFrames::Lane& lane) {
  for (SharedFrames::Id& frame : frames) caller = frame = lane.JoinedTo(caller, frame);
}

SharedStacks::Node Recording::Push(SharedStacks::Node callers, absl::Span<const FrameLine> frames) {
  std::vector<SharedFrames::Id> ids;
  ids.reserve(frames.size());
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
    ids.push_back(InternFrame(*frame, keeps_addresses_, frame_lane_));
  if (keeps_addresses_) JoinInlinedFrames(stacks_.frame(callers), absl::MakeSpan(ids), frame_lane_);
  return stack_lane_.Push(callers, ids);
}

SharedStacks::Node Recording::Graft(SharedStacks::Node callers, SharedStacks::Node callees) {
  std::vector<SharedFrames::Id> ids;
  for (; callees != 0; callees = stacks_.parent(callees)) ids.push_back(stacks_.frame(callees));
  std::reverse(ids.begin(), ids.end());
  return stack_lane_.Push(callers, ids);
}

SharedStacks::Node Recording::NotShown() {
  return stack_lane_.Push(0, {frame_lane_.Intern({.name = kNotShown})});
}

void Recording::ExpectInlined() {
  has_inlined_ = true;
  keeps_addresses_ |= context_.detail.binaries;
}

Recording::Origin Recording::InternOrigin(const Head& head) {
  const int type = TypeOf(head);
  if (IsUnused(type)) return {.type = type, .unused = true};
  return {builder_.InternTextLabels({{kCommLabel, head.comm},
                                     {kPidLabel, head.pid},
                                     {kTidLabel, head.tid},
                                     {kCpuLabel, head.cpu}}),
          type};
}

int Recording::TypeOf(const Head& head) {
  if ((head.event.empty() || head.event == "samples") && !head.period.has_value()) return 0;
  const absl::string_view event = head.event.empty() ? "period" : head.event;
  EventTypes& types = events_[event];
  int& type = head.period.has_value() ? types.with_period : types.without_period;
  if (type != 0) return type;
  std::string name(event);
  if (types.with_period + types.without_period != 0) name += "#2";
  // A clock whose period is not printed counts samples, not nanoseconds.
  type = builder_.AddSampleType(name, head.period ? perf::UnitOfEvent(event) : "count");
  if (!head.period.has_value()) builder_.sample_type(type).set_role(ir::SampleType::SAMPLE_COUNT);
  records_of_type_.resize(builder_.profile().type_count());
  return type;
}

// The first event is the default. A name also selects the events that have it before a colon.
bool Recording::IsUnused(int type) const {
  const std::optional<std::string>& wanted = context_.only_type;
  if (!wanted.has_value() || type <= 1 || perf::IsHybridPart(builder_.profile().type_name(type)))
    return false;
  return wanted->empty() || !absl::StartsWith(builder_.profile().type_name(type), *wanted);
}

SampleId Recording::SumOfUnused(int type, std::optional<int64_t> time) {
  const auto [sum, added] = unused_sums_.try_emplace(type, 0);
  if (added) sum->second = builder_.Event(0, 0, time);
  return sum->second;
}

absl::StatusOr<Profile> Recording::Finish() {
  for (int type = 1; type < builder_.profile().type_count(); ++type) {
    const absl::string_view event = builder_.profile().type_name(type);
    const auto types = events_.find(event);
    if (types == events_.end() || types->second.with_period == 0 ||
        types->second.without_period == 0)
      continue;
    context_.diagnostics.Report(Code::kUnlikeWeights,
                                absl::StrCat("only some records of ", Quoted(event),
                                             " have a period, so they cannot be added; the kind "
                                             "that comes second is the sample type ",
                                             Quoted(absl::StrCat(event, "#2"))));
  }
  if (latest_ > earliest_) builder_.metadata().set_duration_nanos(latest_ - earliest_);
  ASSIGN_OR_RETURN(Profile profile, std::move(builder_).Finish());
  perf::SetIntervals(records_of_type_, profile);
  perf::OrderEvents(profile);
  perf::WarnOfBrokenStacks(profile, records_, /*has_chains=*/false, context_.diagnostics);
  return profile;
}

}  // namespace profconv::perf_script
