#include "converters/formats/jfr/events.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/formats/jfr/measures.h"
#include "converters/formats/jfr/stacks.h"
#include "converters/model/copier.h"
#include "converters/text/numbers.h"

namespace profconv::jfr {
namespace {

// What a field is needed for.
enum Role : uint8_t { kStack, kThread, kState, kClass, kStart, kWeight, kUnused, kRoles };
using Values = std::array<uint64_t, kRoles>;

Role RoleOf(const Field& field) {
  if (field.name == "startTime") return kStart;
  if (!field.is_constant) return kUnused;
  if (field.name == "stackTrace") return kStack;
  // Where an event has both, sampledThread comes later and so counts.
  if (field.name == "eventThread" || field.name == "sampledThread") return kThread;
  if (field.name == "state") return kState;
  const bool is_class =
      field.name == "objectClass" || field.name == "monitorClass" || field.name == "parkedClass";
  return is_class ? kClass : kUnused;
}

// How to read the events of one type.
struct Plan {
  enum class Use { kNone, kMeasure, kLostSamples, kLostBytes, kSetting };
  struct Step {
    const Field* other = nullptr;  // A field to skip, since it is not a Varint.
    Role role = kUnused;
  };

  const Type* type = nullptr;
  Use use = Use::kNone;
  bool is_execution_sample = false;
  std::vector<Step> steps;
  std::array<const Type*, kRoles> constant_types = {};
  int counted_type = -1;  // The sample types that get 1, and that get the weight.
  int weighed_type = -1;
  int64_t units_per_second = 0;  // If the weight is a span of time.
  int64_t unread = 0;
};

class EventReader {
 public:
  EventReader(Chunk& chunk, const SamplingSettings* known, MemoryBudget& memory, Findings& findings)
      : chunk_(chunk),
        known_(known),
        findings_(findings),
        diagnostics_(findings.diagnostics),
        builder_(findings.builder),
        stacks_(chunk, builder_),
        label_sets_(&memory) {}

  absl::Status Run() {
    for (;;) {
      ASSIGN_OR_RETURN(const absl::string_view events, chunk_.NextEvents());
      if (events.empty()) break;
      RETURN_IF_ERROR(AddWholeEvents(events));
      RETURN_IF_ERROR(builder_.status());
    }
    for (const auto& [id, plan] : plans_) {
      if (plan.unread > 0) findings_.unread[std::string(plan.type->name)] += plan.unread;
    }
    return absl::OkStatus();
  }

 private:
  // The keys of an event's thread, state and class.
  using LabelKeys = std::tuple<uint64_t, uint64_t, uint64_t>;

  absl::Status AddWholeEvents(absl::string_view events) {
    Plan* plan = nullptr;
    uint64_t planned_id = 0;
    while (!events.empty()) {
      Cursor start(events);
      const uint64_t size = start.Varint();
      if (!start.ok() || size > events.size()) break;
      Cursor event(events.substr(0, size));
      event.Bytes(events.size() - start.left());
      const uint64_t id = event.Varint();
      if (plan == nullptr || id != planned_id) {
        ASSIGN_OR_RETURN(plan, PlanFor(planned_id = id));
      }
      if (!event.ok() || !Add(*plan, event))
        return DamagedEventError(chunk_.position() - events.size());
      events.remove_prefix(size);
    }
    chunk_.Unread(events.size());
    return absl::OkStatus();
  }

  absl::StatusOr<Plan*> PlanFor(uint64_t id) {
    constexpr uint64_t kLastSpecialEvent = 1;  // The metadata and the checkpoints.
    const auto [entry, added] = plans_.try_emplace(id);
    Plan& plan = entry->second;
    if (!added || id <= kLastSpecialEvent) return &plan;
    plan.type = chunk_.types().Find(id);
    if (plan.type == nullptr)
      return InputError(absl::StrCat("an event has type ", id, ", which the metadata lacks"));
    const absl::string_view weight = ChooseUse(plan);
    bool has_weight = false;
    for (const Field& field : plan.type->fields) {
      const Role role = field.name == weight ? kWeight : RoleOf(field);
      plan.steps.push_back(field.is_varint() ? Plan::Step{.role = role} : Plan::Step{&field});
      plan.constant_types[role] = field.type;
      if (role != kWeight || !field.is_varint()) continue;
      has_weight = true;
      plan.units_per_second = UnitsPerSecond(field.time_unit);
    }
    // Of any other event, it only matters whether it has a stack.
    if (plan.use == Plan::Use::kNone) plan.steps.resize(plan.type->Find("stackTrace") + 1);
    if (!weight.empty() && !has_weight)
      return InputError(absl::StrCat(plan.type->name, " has no whole number named ", weight));
    return &plan;
  }

  // Returns the name of the field that has the weight, if any.
  absl::string_view ChooseUse(Plan& plan) {
    if (plan.type->name == "jdk.CPUTimeSamplesLost") {
      plan.use = Plan::Use::kLostSamples;
      return "lostSamples";
    }
    plan.is_execution_sample = plan.type->name == "jdk.ExecutionSample";
    if (plan.type->name == "jdk.DataLoss") plan.use = Plan::Use::kLostBytes;
    if (plan.type->name == "jdk.ActiveSetting") plan.use = Plan::Use::kSetting;
    absl::string_view weight;
    for (const Measure& measure : kMeasures) {
      if (measure.event.empty() || measure.event != plan.type->name) continue;
      plan.use = Plan::Use::kMeasure;
      (measure.field.empty() ? plan.counted_type : plan.weighed_type) = TypeOf(measure, builder_);
      if (!measure.field.empty()) weight = measure.field;
    }
    return weight;
  }

  int64_t UnitsPerSecond(absl::string_view unit) const {
    if (unit == "TICKS") return chunk_.header().ticks_per_second;
    if (unit == "MICROSECONDS") return 1'000'000;
    if (unit == "MILLISECONDS") return 1000;
    return unit == "SECONDS" ? 1 : 0;
  }

  static int64_t InNanoseconds(int64_t span, int64_t units_per_second, int64_t since = 0) {
    const __int128_t time = static_cast<__int128_t>(span) * kBillion / units_per_second + since;
    return static_cast<int64_t>(std::clamp<__int128_t>(time, 0, INT64_MAX));
  }

  void AddSetting(const Constant& setting) {
    const Type* event = chunk_.types().Find(chunk_.Member(setting, "id").bytes.Varint());
    const uint64_t ticks = chunk_.Member(setting, "startTime").bytes.Varint();
    if (event != nullptr)
      findings_.sampling.Add({chunk_.header().offset, ticks}, event->name,
                             chunk_.Text(chunk_.Member(setting, "name")),
                             chunk_.Text(chunk_.Member(setting, "value")));
  }

  // False if the event is damaged.
  bool Add(Plan& plan, Cursor event) {
    if (plan.use == Plan::Use::kSetting) {
      AddSetting({plan.type, event});
      return true;
    }
    Values values = {};
    for (const Plan::Step& step : plan.steps) {
      if (step.other == nullptr) {
        values[step.role] = event.Varint();
      } else {
        Cursor rest = event;  // A copy, so that `event` can stay in registers.
        SkipField(*step.other, rest);
        event = rest;
      }
    }
    if (!event.ok()) return false;
    if (plan.use == Plan::Use::kMeasure) {
      AddMeasures(plan, values);
    } else if (plan.use == Plan::Use::kLostSamples) {
      const auto lost = static_cast<uint32_t>(values[kWeight]);
      builder_.Declare("lost", lost);
      diagnostics_.Report(Code::kLostSamples, "the JVM lost a CPU time sample", 0, {}, lost);
    } else if (plan.use == Plan::Use::kNone) {
      plan.unread += values[kStack] != 0 ? 1 : 0;
    } else {
      diagnostics_.Report(Code::kLostSamples,
                          "the JVM dropped events, since its buffers were full");
    }
    return true;
  }

  void AddMeasures(const Plan& plan, const Values& values) {
    const StackId stack = StackOf(plan, values);
    const LabelSetId labels = LabelsOf(plan, values);
    const SampleId sample = builder_.detail().order ? builder_.Event(stack, labels, TimeOf(values))
                                                    : builder_.Sample(stack, labels);
    const int counted = plan.is_execution_sample ? CountedType(plan, values) : plan.counted_type;
    if (counted >= 0) builder_.Add(sample, counted, 1);
    if (known_ != nullptr && plan.is_execution_sample && counted == plan.counted_type) {
      builder_.Add(sample, TypeOf(known_->measure_of_intervals(), builder_),
                   known_->IntervalAt({chunk_.header().offset, values[kStart]}));
    }
    if (plan.weighed_type < 0) return;
    const auto weight = static_cast<int64_t>(values[kWeight]);
    if (weight < 0) {
      diagnostics_.Report(Code::kDamagedRecord, "left out the negative weight of an event");
    } else {
      builder_.Add(
          sample, plan.weighed_type,
          plan.units_per_second > 0 ? InNanoseconds(weight, plan.units_per_second) : weight);
    }
  }

  // async-profiler gives its CPU samples the state STATE_DEFAULT, which the JDK does not have. The
  // others are from its wall clock.
  int CountedType(const Plan& plan, const Values& values) {
    if (!cpu_state_.has_value()) {
      constexpr uint64_t kMostStates = 8;
      cpu_state_ = kMostStates;
      for (uint64_t key = 0; key < kMostStates; ++key) {
        if (chunk_.Text(chunk_.Lookup(plan.constant_types[kState], key)) == "STATE_DEFAULT")
          cpu_state_ = key;
      }
      has_wall_states_ = *cpu_state_ < kMostStates;
    }
    return has_wall_states_ && values[kState] != cpu_state_ ? TypeOf(kWallSamples, builder_)
                                                            : plan.counted_type;
  }

  int64_t TimeOf(const Values& values) const {
    const ChunkHeader& header = chunk_.header();
    const auto ticks = static_cast<int64_t>(values[kStart] - header.start_ticks);
    return InNanoseconds(ticks, header.ticks_per_second, header.start_nanos);
  }

  StackId StackOf(const Plan& plan, const Values& values) {
    const std::optional<StackId> stack =
        stacks_.StackOf(plan.constant_types[kStack], values[kStack]);
    if (!stack.has_value() && values[kStack] != 0)
      diagnostics_.Report(Code::kDamagedRecord,
                          "an event has no frames, since its stack trace is missing");
    return stack.value_or(0);
  }

  LabelSetId LabelsOf(const Plan& plan, const Values& values) {
    // Events come in runs from one thread, so the last answer often holds.
    const LabelKeys keys = {values[kThread], values[kState], values[kClass]};
    if (keys == last_keys_) return last_labels_;
    const auto [entry, added] = label_sets_.try_emplace(keys);
    if (added) {
      const auto constant = [&](Role role) {
        return chunk_.Lookup(plan.constant_types[role], values[role]);
      };
      entry->second = stacks_.LabelsOf(constant(kThread), constant(kState), constant(kClass));
    }
    last_keys_ = keys;
    return last_labels_ = entry->second;
  }

  Chunk& chunk_;
  const SamplingSettings* const known_;
  Findings& findings_;
  Diagnostics& diagnostics_;
  ProfileBuilder& builder_;
  ChunkStacks stacks_;

  absl::node_hash_map<uint64_t, Plan> plans_;
  ChargedMap<LabelKeys, LabelSetId> label_sets_;
  LabelKeys last_keys_ = {0, 0, 0};  // The key 0 is none.
  LabelSetId last_labels_ = 0;
  std::optional<uint64_t> cpu_state_;
  bool has_wall_states_ = false;
};

}  // namespace

absl::Status AddEvents(Chunk& chunk, const SamplingSettings* known, MemoryBudget& memory,
                       Findings& findings) {
  return EventReader(chunk, known, memory, findings).Run();
}

absl::Status Findings::Append(Findings&& later) {
  sampling.Append(later.sampling);
  for (const auto& [name, count] : later.unread) unread[name] += count;
  diagnostics.Append(later.diagnostics);
  ASSIGN_OR_RETURN(const Profile part, std::move(later.builder).Finish());
  for (const ir::DeclaredCount& count : part.metadata().declared())
    builder.Declare(part.string(count.name()), count.count());
  std::vector<int> types(part.type_count());
  for (int type = 0; type < part.type_count(); ++type)
    types[type] = TypeOf({.type = part.type_name(type), .unit = part.type_unit(type)}, builder);
  Copier copy(part, builder);
  for (SampleId id = 0; id < part.sample_count(); ++id) {
    const StackId stack = copy.CopyStack(part.stack_of(id));
    const SampleId sample = builder.Event(stack, copy.CopyLabels(part.labels_of(id)),
                                          part.has_times() ? part.time_of(id) : 0);
    for (int type = 0; type < part.type_count(); ++type)
      builder.Add(sample, types[type], part.value(id, type));
  }
  return builder.status();
}

}  // namespace profconv::jfr
