#include "converters/formats/perf_report/stacks/stack_sink.h"

#include <cmath>

namespace profconv::perf_report {

LocationId StackSink::LocationOf(NameId name) {
  if (locations_[name] == 0) {
    const Names::Name& known = names_[name];
    locations_[name] = builder_.InternFrame(
        {.name = known.text,
         .binary = known.binary == kUnknown ? "" : absl::string_view(known.binary),
         .marks = known.marks});
  }
  return locations_[name];
}

StackId StackSink::PushHidden(StackId caller) {
  return caller != 0 && leaf(caller) == LocationOf(kHidden) ? caller : Push(caller, kHidden);
}

StackId StackSink::PushRow(StackId caller, const WeightedEntry& entry) {
  const Names::Name& known = names_[entry.symbol];
  if (entry.symbol == kHidden) return PushHidden(caller);
  if (known.binary == entry.keys->binary) return Push(caller, entry.symbol);
  const uint32_t marks = (known.marks & ~ir::KERNEL) | (entry.keys->kernel ? ir::KERNEL : 0);
  return builder_.Push(
      caller,
      builder_.InternFrame({.name = known.text, .binary = entry.keys->binary, .marks = marks}));
}

// Labels are kept even if the writer needs none, since the solver groups rows by them.
LabelSetId StackSink::InternLabels(const WeightedEntry& entry, bool thread_only) {
  auto& [last_keys, last_id] = last_labels_[thread_only ? 1 : 0];
  if (last_keys != nullptr && last_keys->labels == entry.keys->labels) return last_id;
  std::vector<Label> labels;
  for (const auto& [key, text] : entry.keys->labels) {
    const bool of_thread = IsThreadLabel(key);
    if (of_thread || !thread_only)
      labels.push_back({builder_.InternString(key), builder_.InternString(text)});
  }
  last_keys = entry.keys;
  return last_id = builder_.InternLabels(labels);
}

void StackSink::Add(StackId stack, LabelSetId labels, int type, double weight) {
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
