#include "converters/formats/otlp/importer.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/values/decimal_units.h"

namespace profconv::otlp {

absl::Status Importer::Add(absl::string_view bytes, std::optional<SampleLayout> layout) {
  // A row of two bytes takes a view, and one of eight bytes an event.
  constexpr size_t kMemoryPerByte = 16;
  MemoryCharge for_tables(&memory_);
  RETURN_IF_ERROR(for_tables.Add(bytes.size() * kMemoryPerByte));
  const Message message(bytes, damaged_);
  Dictionary tables(message.Child(data::kDictionary), damaged_, builder_);
  if (!damaged_ && tables.SizeOf(dictionary::kStacks) == 0)
    return InputError(
        "this OTLP message has no table of stacks: it is cut short, holds no profiles, or is older "
        "than version 1.8");
  if (!layout.has_value()) {
    const absl::StatusOr<SampleLayout> found = FindLayout(message, tables);
    if (!damaged_) RETURN_IF_ERROR(found.status());
    layout = found.value_or(kCurrentLayout);
  }
  message.ForEachChild(data::kResourceProfiles, [&](const Message& of_resource) {
    std::vector<Label> labels;
    of_resource.Child(resource_profiles::kResource)
        .ForEachChild(resource::kAttributes, [&](const Message& pair) {
          labels.push_back(tables.LabelOf(tables.KeyValueOf(pair), /*of_resource=*/true));
        });
    of_resource.ForEachChild(resource_profiles::kScopeProfiles, [&](const Message& of_scope) {
      ReadScope(of_scope.Child(scope_profiles::kScope), tables);
      of_scope.ForEachChild(scope_profiles::kProfiles, [&](const Message& one) {
        const int type = ReadHead(one, tables);
        one.ForEachChild(profile::kSamples, [&](const Message& row) {
          if (!builder_.status().ok()) return;
          AddSample(row, *layout,
                    {.stack = tables.StackAt(row.Number(sample::kStack)),
                     .labels = tables.LabelsOf(labels, row.Numbers(layout->attributes),
                                               row.Number(layout->link)),
                     .type = type});
        });
      });
    });
  });
  if (damaged_) return InputError("invalid OTLP data: it is cut short or damaged, or past a limit");

  return builder_.status();
}

void Importer::ReadScope(const Message& message, const Dictionary& tables) {
  message.ForEachChild(scope::kAttributes, [&](const Message& pair) {
    const Attribute found = tables.KeyValueOf(pair);
    if (found.key == kDefaultTypeKey && builder_.metadata().default_sample_type() == 0)
      builder_.metadata().set_default_sample_type(builder_.InternString(found.value.text));
    if ((found.key != kOriginKey && found.key != kGuessedOriginKey) || origin_.has_value()) return;
    origin_ = found.value.number;
    is_origin_guessed_ = found.key == kGuessedOriginKey;
  });
}

// Returns the index of the profile's sample type.
int Importer::ReadHead(const Message& message, const Dictionary& tables) {
  const auto names_of = [&](int field) {
    const Message type = message.Child(field);
    return std::pair(tables.String(type.Number(value_type::kType)).substr(0, kHugeNameBytes),
                     tables.String(type.Number(value_type::kUnit)).substr(0, kHugeNameBytes));
  };
  auto [name, unit] = names_of(profile::kSampleType);
  const auto [entry, added] = types_.try_emplace({std::string(name), std::string(unit)});
  if (added) {
    const uint32_t decimals = TakeDecimals(unit);
    entry->second = builder_.AddSampleType(name, unit);
    if (builder_.status().ok()) builder_.sample_type(entry->second).set_decimals(decimals);
    if (const auto [period_type, period_unit] = names_of(profile::kPeriodType);
        builder_.metadata().period() == 0)
      builder_.SetPeriod(period_type, period_unit,
                         static_cast<int64_t>(message.Number(profile::kPeriod)));
  }
  if (const uint64_t start = message.Number(profile::kTime); start != 0) {
    start_ = std::min(start_, start);
    end_ = std::max(end_, start + message.Number(profile::kDuration));
  }
  for (const uint64_t index : message.Numbers(profile::kAttributes)) {
    // Version 1.8 has other data in this field.
    const Attribute found =
        tables.AttributeAt(index < tables.SizeOf(dictionary::kAttributes) ? index : 0);
    for (const std::string& comment :
         found.key == kCommentKey ? found.value.items : std::vector<std::string>()) {
      if (const StringId id = builder_.InternString(comment); comments_.insert(id).second)
        builder_.metadata().add_comments(id);
    }
  }
  return entry->second;
}

void Importer::AddSample(const Message& row, const SampleLayout& layout, Event event) {
  const std::vector<uint64_t> values = row.Numbers(layout.values);
  const std::vector<uint64_t> times = row.Fixed64s(sample::kTimes);
  damaged_ |= !values.empty() && !times.empty() && values.size() != times.size();
  has_untimed_ |= times.empty();
  for (size_t i = 0; i < std::max(values.size(), times.size()) && !damaged_; ++i) {
    event.value = values.empty() ? 1 : static_cast<int64_t>(values[i]);
    event.time = times.empty() ? 0 : static_cast<int64_t>(times[i] - origin_.value_or(0));
    if (builder_.detail().order) {
      events_.push_back(event);
    } else {
      builder_.Add(builder_.Sample(event.stack, event.labels), event.type, event.value);
    }
  }
}

// The values of one sample are in a profile for each type, and come together again here.
void Importer::AddEventsInOrder() {
  const auto key = [](const Event& event) {
    return std::tie(event.time, event.labels, event.stack);
  };
  if (!has_untimed_)
    absl::c_stable_sort(events_, [&](const Event& a, const Event& b) { return key(a) < key(b); });
  SampleId row = 0;
  for (size_t i = 0; i < events_.size() && builder_.status().ok(); ++i) {
    const Event& event = events_[i];
    if (has_untimed_) {
      row = builder_.Sample(event.stack, event.labels);
    } else if (i == 0 || key(event) != key(events_[i - 1])) {
      row = builder_.Event(event.stack, event.labels, event.time);
    }
    builder_.Add(row, event.type, event.value);
  }
}

absl::StatusOr<Profile> Importer::Finish() && {
  if (types_.empty()) return NoSamplesError(0, "the OTLP data holds no profile");
  AddEventsInOrder();
  ir::Metadata& metadata = builder_.metadata();
  if (builder_.profile().FindType(builder_.profile().string(metadata.default_sample_type())) < 0)
    metadata.set_default_sample_type(builder_.sample_type(0).name());
  if (!is_origin_guessed_ && !has_untimed_) metadata.set_clock_origin(origin_.value_or(0));
  if (start_ <= end_ && end_ <= INT64_MAX) {
    if (!is_origin_guessed_ || origin_ != 0) metadata.set_time_nanos(static_cast<int64_t>(start_));
    metadata.set_duration_nanos(static_cast<int64_t>(end_ - start_));
  }
  ASSIGN_OR_RETURN(Profile result, std::move(builder_).Finish());
  // A binary with no named frame is left for pprof, or for the commands, to name.
  for (LocationId id = 1; id < result.location_count(); ++id) {
    const Location frame = result.location(id);
    if (frame.mapping != 0 && frame.function != 0)
      result.mutable_mapping(frame.mapping).set_has_functions(true);
  }
  return result;
}

}  // namespace profconv::otlp
