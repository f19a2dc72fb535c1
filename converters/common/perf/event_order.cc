#include "converters/common/perf/event_order.h"

#include <algorithm>

#include "converters/model/samples.h"

namespace profconv::perf {

void OrderEvents(int samples, absl::Span<const EventTypes> events, Profile& profile) {
  const int first = events.empty() ? samples : events[0].back();
  if (first < 0) return;
  profile.mutable_data().mutable_metadata()->set_default_sample_type(profile.type(first).name());
  if (events.empty()) return;

  std::vector<int> types;
  if (samples >= 0 && events.size() == 1 && profile.type_name(first) != profile.type_name(samples))
    types.push_back(samples);
  for (const EventTypes& event : events.subspan(1))
    types.insert(types.end(), event.begin(), event.end());
  types.insert(types.end(), events[0].begin(), events[0].end());
  const bool unchanged = static_cast<int>(types.size()) == profile.type_count() &&
                         std::is_sorted(types.begin(), types.end());
  if (!unchanged) KeepTypes(types, profile);
}

void OrderEvents(Profile& profile) {
  std::vector<EventTypes> events;
  for (int type = 1; type < profile.type_count(); ++type) events.push_back({type});
  OrderEvents(0, events, profile);
}

}  // namespace profconv::perf
