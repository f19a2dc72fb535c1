#include "converters/common/perf/event_order.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/model/meaning.h"

namespace profconv::perf {
namespace {

// "cycles:P" for cpu_core/cycles/P or cpu_atom/cycles:P/. Empty for an event that is no such part.
std::string WholeEventOf(absl::string_view part) {
  const std::vector<absl::string_view> words = absl::StrSplit(part, '/');
  constexpr absl::string_view kCores[] = {"cpu_core", "cpu_atom", "cpu_lowpower",
                                          "armv8_",   "armv9_",   "apple_"};
  const bool is_core =
      absl::c_any_of(kCores, [&](absl::string_view core) { return absl::StartsWith(part, core); });
  if (words.size() != 3 || !is_core || absl::StartsWith(part, "armv8_pmuv3/")) return "";
  const absl::string_view modifiers = absl::StripPrefix(words[2], ":");
  return absl::StrCat(words[1], modifiers.empty() ? "" : ":", modifiers);
}

// Appends the sum of the types at one place in each of `parts`.
int AddSum(absl::Span<const EventTypes> parts, size_t place, absl::string_view name,
           Profile& profile) {
  ir::SampleType type = profile.type(parts[0][place]);
  type.set_name(profile.AddString(name));
  for (const EventTypes& part : parts) {
    type.set_accuracy(std::max(type.accuracy(), profile.type(part[place]).accuracy()));
    type.set_interval(std::max(type.interval(), profile.type(part[place]).interval()));
  }
  const int sum = profile.AddType(std::move(type));
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    __int128 value = 0;
    for (const EventTypes& part : parts) value += profile.value(sample, part[place]);
    // The validator refuses such a value.
    profile.mutable_value(sample, sum) =
        value == static_cast<int64_t>(value) ? static_cast<int64_t>(value) : INT64_MIN;
  }
  return sum;
}

// For each event as the user asked for it: the types of its parts, if it has any, and then its own.
std::vector<EventTypes> JoinHybridParts(absl::Span<const EventTypes> events, Profile& profile) {
  std::vector<std::pair<std::string, std::vector<EventTypes>>> wholes;
  for (const EventTypes& event : events) {
    // Percentages of different totals cannot be added.
    std::string name = profile.type_unit(event.back()) == "count"
                           ? WholeEventOf(profile.type_name(event.back()))
                           : "";
    if (profile.FindType(name) >= 0) name.clear();
    const auto known = absl::c_find_if(wholes, [&](const auto& whole) {
      return !name.empty() && whole.first == name && whole.second[0].size() == event.size();
    });
    (known != wholes.end() ? *known : wholes.emplace_back(name, 0)).second.push_back(event);
  }
  std::vector<EventTypes> joined;
  for (const auto& [name, parts] : wholes) {
    EventTypes& types = joined.emplace_back();
    for (const EventTypes& part : parts) types.insert(types.end(), part.begin(), part.end());
    if (name.empty()) continue;
    if (parts[0].size() > 1) types.push_back(AddSum(parts, 0, "self:" + name, profile));
    types.push_back(AddSum(parts, parts[0].size() - 1, name, profile));
  }
  return joined;
}

}  // namespace

bool IsHybridPart(absl::string_view event) { return !WholeEventOf(event).empty(); }

void SetIntervals(absl::Span<const int64_t> samples_of_type, Profile& profile) {
  for (int type = 1; type < std::ssize(samples_of_type); ++type) {
    if (samples_of_type[type] > 0 && profile.type(type).role() == ir::SampleType::WEIGHT)
      profile.mutable_type(type).set_interval(
          std::max<int64_t>(profile.Total(type) / samples_of_type[type], 0));
  }
}

void OrderEvents(int samples, absl::Span<const EventTypes> events, Profile& profile) {
  if (events.empty()) {
    if (samples >= 0) profile.SetDefaultType(samples);
    return;
  }
  for (const EventTypes& event : events) {
    const bool is_event = profile.type_unit(event.back()) == "count" &&
                          profile.type_name(event.back()) != kSamplesType;
    if (is_event) profile.mutable_type(event.back()).set_measure(ir::SampleType::EVENT);
  }
  const std::vector<EventTypes> joined = JoinHybridParts(events, profile);
  const int first = joined[0].back();
  profile.SetDefaultType(first);

  std::vector<int> types;
  if (samples >= 0 && joined.size() == 1 && profile.type_name(first) != profile.type_name(samples))
    types.push_back(samples);
  for (size_t i = 1; i <= joined.size(); ++i)
    absl::c_copy(joined[i % joined.size()], std::back_inserter(types));
  profile.KeepTypes(types);
}

void OrderEvents(Profile& profile) {
  std::vector<EventTypes> events;
  for (int type = 1; type < profile.type_count(); ++type) events.push_back({type});
  OrderEvents(0, events, profile);
}

}  // namespace profconv::perf
