#include "converters/formats/perf_report/ledger.h"

#include <cmath>

namespace profconv::perf_report {

LocationId Ledger::LocationOf(NameId name) {
  if (locations_[name] == 0) {
    const Names::Name& known = names_[name];
    locations_[name] = builder_.InternFrame(
        {.name = known.text,
         .binary = known.binary == kUnknown ? "" : absl::string_view(known.binary),
         .marks = known.marks});
  }
  return locations_[name];
}

StackId Ledger::PushHidden(StackId caller) {
  return caller != 0 && leaf(caller) == LocationOf(kHidden) ? caller : Push(caller, kHidden);
}

StackId Ledger::PushRow(StackId caller, const Entry& entry) {
  const Names::Name& known = names_[entry.symbol];
  if (entry.symbol == kHidden) return PushHidden(caller);
  if (known.binary == entry.binary) return Push(caller, entry.symbol);
  const uint32_t marks = (known.marks & ~ir::KERNEL) | (entry.kernel ? ir::KERNEL : 0);
  return builder_.Push(
      caller, builder_.InternFrame({.name = known.text, .binary = entry.binary, .marks = marks}));
}

// All are kept, whatever the writer needs, since the groups must not depend on that.
LabelSetId Ledger::InternLabels(const Entry& entry, bool thread_only) {
  std::vector<Label> labels;
  for (const auto& [key, text] : entry.labels) {
    const bool of_thread =
        key == kCommLabel || key == kPidLabel || key == kTidLabel || key == kCpuLabel;
    if (of_thread || !thread_only)
      labels.push_back({builder_.InternString(key), builder_.InternString(text)});
  }
  return builder_.InternLabels(labels);
}

void Ledger::Add(StackId stack, LabelSetId labels, int type, double weight) {
  constexpr double kLargest = 9.2e18;
  if (type < 0 || !(weight >= 0.5)) return;
  if (static_cast<size_t>(type) >= sums_.size()) sums_.resize(type + 1);
  sums_[type] += std::round(weight);
  const SampleId sample = builder_.Sample(stack, labels);
  builder_.Add(sample, type, std::llround(std::min(weight, kLargest)));
  if (weight > kLargest)
    builder_.Add(sample, type, INT64_MAX);  // The builder then says that it is too much.
}

}  // namespace profconv::perf_report
