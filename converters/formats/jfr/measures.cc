#include "converters/formats/jfr/measures.h"

#include <algorithm>
#include <vector>

namespace profconv::jfr {

int TypeOf(const Measure& measure, ProfileBuilder& builder) {
  const int known = builder.profile().FindType(measure.type);
  return known >= 0 ? known : builder.AddSampleType(measure.type, measure.unit);
}

void SortTypes(Profile& profile) {
  std::vector<int> order;
  for (const Measure& measure : kMeasures) {
    const int type = profile.FindType(measure.type);
    if (type >= 0 && std::count(order.begin(), order.end(), type) == 0) order.push_back(type);
  }
  ir::Profile& data = profile.mutable_data();
  const auto types = data.sample_types();
  data.clear_sample_types();
  for (const int type : order) *data.add_sample_types() = types[type];
  data.mutable_metadata()->set_default_sample_type(types[order.back()].name());

  std::vector<int64_t> row(order.size());
  auto& values = *data.mutable_samples()->mutable_values();
  for (auto value = values.begin(); value != values.end();) {
    std::copy_n(value, row.size(), row.begin());
    for (const int type : order) *value++ = row[type];
  }
}

}  // namespace profconv::jfr
