#include "converters/formats/perf_data/replay.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "converters/base/status.h"
#include "converters/formats/perf_data/assemble.h"

namespace profconv::perf_data {
namespace {

constexpr size_t kChargeStep = size_t{1} << 20;

void AddCount(uint64_t more, int64_t& count) {
  count += static_cast<int64_t>(std::min<uint64_t>(more, INT64_MAX - count));
}

}  // namespace

Replay::Replay(const Header& header, const ReadContext& context)
    : header_(header),
      context_(context),
      builder_(context.NewBuilder()),
      namers_(header, processes_.images(), context),
      sites_(processes_.images(), namers_),
      chain_(header, processes_.kernel(), sites_),
      tally_(builder_, context.threads),
      charge_(&context.memory) {}

void Replay::Apply(const Record& record, int event) {
  if (!status_.ok()) return;
  Cursor body(record.body, header_.swapped);
  if (record.type == kSample) {
    ApplySample(record, event);
  } else if (record.type == kDeferredChain && event >= 0) {
    ApplyDeferredChain(record, header_.events[event]);
  } else if ((record.type == kSwitch || record.type == kSwitchOnCpu) && event >= 0) {
    constexpr uint16_t kLeaves = 1 << 13;
    has_switch_records_ = true;
    if ((record.misc & kLeaves) == 0)
      EndWait(TidOf(header_.events[event], body), TimeOf(header_.events[event], false, body));
  } else if (record.type == kLost) {
    body.U64();  // id
    AddCount(body.U64(), counts_.lost_records);
  } else if (record.type == kLostSamples) {
    constexpr uint16_t kDroppedByFilter = 1 << 15;  // The user asked for that.
    if ((record.misc & kDroppedByFilter) == 0) AddCount(body.U64(), counts_.lost_samples);
  } else if (record.type == kThrottle) {
    ++counts_.throttles;
  } else if (!processes_.Apply(record, body,
                               event >= 0 ? TimeOf(header_.events[event], false, body) : 0)) {
    ++counts_.malformed;
  }
  if (record.type == kExit) {
    body.Words(1);  // The pids of the process and its parent.
    waits_.Forget(static_cast<int32_t>(body.U32()));
  }
  const size_t bytes = processes_.Bytes() + waits_.Bytes() + sites_.Bytes() + tally_.Bytes() +
                       waiting_bytes_ + 64 * counters_.size();
  if (bytes > charged_ + kChargeStep) status_.Update(charge_.Set(charged_ = bytes));
}

void Replay::ApplySample(const Record& record, int event) {
  if (event < 0) {
    ++counts_.without_event;
    return;
  }
  const Event& layout = header_.events[event];
  const std::optional<Sample> sample = ParseSample(layout, {record.body, header_.swapped});
  if (!sample.has_value()) {
    ++counts_.malformed;
    return;
  }
  const Thread& thread = processes_.ThreadOf(sample->pid, sample->tid);
  weights_.clear();
  if (sample->counter_id_word != 0) {
    WeighCounters(thread, layout, *sample);
  } else {
    Weigh(thread, layout, *sample, event, sample->period);
  }
  if (weights_.empty()) return;

  chain_.Trace(layout, *sample, record.mode(), *thread.space);
  ++counts_.samples;
  counts_.lost_roots += chain_.lost_root;
  counts_.at_limit += chain_.at_limit;
  for (const Weight& weight : weights_) {
    if (chain_.cookie.has_value()) {
      Add(sample->tid, {chain_.frames, chain_.cookie, weight.origin, weight.time, weight.period});
    } else {
      tally_.Add(chain_.frames, weight.origin, weight.time, weight.period);
    }
  }
  if (layout.SamplesEachSwitch()) FollowSwitch(thread, event, *sample);
}

void Replay::Add(int32_t tid, HeldSample sample) {
  if (!sample.cookie.has_value())
    return tally_.Add(sample.frames, sample.origin, sample.time, sample.period);
  waiting_bytes_ += 2 * sizeof(HeldSample) + sample.frames.size() * sizeof(SiteId);
  waiting_[tid].push_back(std::move(sample));
}

void Replay::FollowSwitch(const Thread& thread, int event, const Sample& sample) {
  const Event& layout = header_.events[event];
  if (switch_event_ < 0) switch_event_ = event;
  EndWait(NextThreadOf(layout, sample, header_.swapped), sample.time);
  if (event != switch_event_) return;
  const uint32_t origin =
      tally_.OriginOf(thread, layout, sample, static_cast<int>(header_.events.size()));
  waits_.Begin(sample.tid, {chain_.frames, chain_.cookie, origin, weights_[0].time});
}

void Replay::EndWait(int32_t tid, uint64_t time) {
  std::optional<HeldSample> wait = waits_.End(tid, static_cast<int64_t>(time));
  if (!wait.has_value()) return;
  latest_ = std::max(latest_, static_cast<int64_t>(time));
  tally_.NoteDisorder();
  Add(tid, *std::move(wait));
}

std::vector<int> Replay::ChooseEvents() {
  std::vector<int> events(header_.events.size());
  std::iota(events.begin(), events.end(), 0);
  if (waits_.are_complete()) {
    events.insert(events.begin() + switch_event_, static_cast<int>(events.size()));
  } else if (!waits_.empty()) {
    context_.diagnostics.Report(Code::kLeftOut,
                                "for the time off the CPU, record with --switch-events too");
  }
  return events;
}

// With `-e '{a,b}:S'`, a sample has the running total of each counter. Its weight is the rise.
void Replay::WeighCounters(const Thread& thread, const Event& layout, const Sample& sample) {
  for (Cursor counters(sample.counters, header_.swapped); !counters.rest().empty();) {
    Cursor counter(counters.Words(sample.counter_words), header_.swapped);
    const uint64_t total = counter.U64();
    counter.Words(sample.counter_id_word - 1);
    const uint64_t id = counter.U64();
    const int event = header_.EventWithId(id);
    // An inherited counter has one id, but a total for each thread.
    const uint64_t before =
        std::exchange(counters_[{id, layout.inherited ? sample.tid : 0}], total);
    if (event < 0) {
      ++counts_.without_event;
    } else if (total != before) {
      Weigh(thread, layout, sample, event, total - before);
    }
  }
}

void Replay::Weigh(const Thread& thread, const Event& layout, const Sample& sample, int event,
                   uint64_t period) {
  if (period > INT64_MAX) {
    ++counts_.malformed;
    return;
  }
  int64_t time = -1;
  if (layout.Has(kTime)) {
    // Samples of --off-cpu have made-up times beyond all others.
    time = sample.time <= INT64_MAX ? static_cast<int64_t>(sample.time) : latest_;
    earliest_ = std::min(earliest_, time);
    latest_ = std::max(latest_, time);
  }
  weights_.push_back(
      {tally_.OriginOf(thread, layout, sample, event), time, static_cast<int64_t>(period)});
}

void Replay::ApplyDeferredChain(const Record& record, const Event& layout) {
  Cursor body(record.body, header_.swapped);
  const uint64_t cookie = body.U64();
  const absl::string_view chain = body.Words(body.U64());
  const auto pid = static_cast<int32_t>(layout.Has(kTid) ? body.U32() : -1);
  const auto tid = static_cast<int32_t>(layout.Has(kTid) ? body.U32() : -1);
  counts_.malformed += !body.ok();
  const auto samples = waiting_.find(tid);
  if (!body.ok() || samples == waiting_.end()) return;
  chain_.TraceDeferred(chain, latest_, *processes_.ThreadOf(pid, tid).space);
  Complete(samples->second, cookie);
  waiting_.erase(samples);
}

// The frames of the last trace go under each sample that has this cookie. The others get none.
void Replay::Complete(std::vector<HeldSample>& samples, std::optional<uint64_t> cookie) {
  for (HeldSample& sample : samples) {
    waiting_bytes_ -= 2 * sizeof(HeldSample) + sample.frames.size() * sizeof(SiteId);
    std::vector<SiteId> frames = std::move(sample.frames);
    if (sample.cookie == cookie) {
      frames.insert(frames.end(), chain_.frames.begin(), chain_.frames.end());
    } else {
      frames.push_back(kNotShownSite);
      ++counts_.never_completed;
    }
    tally_.Add(frames, sample.origin, sample.time, sample.period);
  }
  tally_.NoteDisorder();
}

void Replay::ReportLosses() {
  Diagnostics& diagnostics = context_.diagnostics;
  diagnostics.Report(Code::kDamagedRecord, "skipped a record whose fields are impossible", 0, {},
                     counts_.malformed);
  diagnostics.Report(Code::kDamagedRecord, "skipped a sample of an event that the header lacks", 0,
                     {}, counts_.without_event);
  // perf ends with a total of lost samples, which are among the lost records.
  const int64_t lost = std::max(counts_.lost_records, counts_.lost_samples);
  builder_.Declare("lost", lost);
  if (counts_.lost_records > 0) {
    diagnostics.Report(Code::kLostSamples,
                       absl::StrCat("perf lost ", lost,
                                    " records while recording, so samples are missing and some "
                                    "names may be wrong; record with a larger -m or a lower -F"));
  } else if (lost > 0) {
    diagnostics.Report(Code::kLostSamples,
                       absl::StrCat("perf lost ", lost, " samples while recording"));
  }
  diagnostics.Report(Code::kLostSamples,
                     "the kernel throttled sampling, which leaves gaps; record with a lower -F", 0,
                     {}, counts_.throttles);
}

void Replay::ReportCutStacks() const {
  const auto report = [&](int64_t count, absl::string_view what) {
    if (count == 0) return;
    context_.diagnostics.Report(
        Code::kHiddenWeight, absl::StrFormat("%d of %d stacks %s", count, counts_.samples, what));
  };
  report(counts_.lost_roots,
         "could not be unwound to their root, and start with [not shown]; if they are deep, record "
         "with --call-graph dwarf,65528");
  report(counts_.never_completed, "never got their deferred user frames, which are [not shown]");
  report(counts_.at_limit,
         "reach the kernel's limit of frames, and may lack their root; raise the sysctl "
         "kernel.perf_event_max_stack");
}

absl::StatusOr<Profile> Replay::Finish() && {
  // A thread that has not come back has waited at least until the recording's end.
  for (const int32_t tid : has_switch_records_ ? waits_.Threads() : std::vector<int32_t>())
    EndWait(tid, latest_);
  std::vector<int32_t> tids;
  for (const auto& [tid, samples] : waiting_) tids.push_back(tid);
  std::sort(tids.begin(), tids.end());
  for (const int32_t tid : tids) Complete(waiting_[tid], std::nullopt);
  RETURN_IF_ERROR(status_);
  RETURN_IF_ERROR(tally_.Finish());
  ReportLosses();
  ReportCutStacks();
  if (tally_.rows().empty()) {
    const Diagnostic* damage = context_.diagnostics.FirstDamage();
    if (damage == nullptr) return NoSamplesError(0, "the recording has no samples");
    return InputError(absl::StrCat("found no samples: ", damage->Describe()));
  }
  for (const std::string& line : header_.lines) builder_.AddHeaderLine(line);
  if (latest_ > earliest_) builder_.metadata().set_duration_nanos(latest_ - earliest_);
  if (int64_t start = 0; header_.clock_origin.has_value() &&
                         !__builtin_add_overflow(*header_.clock_origin, earliest_, &start)) {
    builder_.metadata().set_clock_origin(*header_.clock_origin);
    builder_.metadata().set_time_nanos(start);
  }
  namers_.NoteEnd(latest_);
  std::vector<Event> events = header_.events;
  events.push_back({.given_name = "offcpu-time"});
  return Assemble({events, ChooseEvents(), processes_.images(), sites_.all(), tally_, namers_},
                  std::move(builder_), context_);
}

}  // namespace profconv::perf_data
