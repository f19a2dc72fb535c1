// Adds the stacks of one table to a profile's builder, and translates the table's names and keys.

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "converters/formats/perf_report/infer/weighted_table.h"
#include "converters/model/builder.h"

namespace profconv::perf_report {

class StackSink {
 public:
  StackSink(const Names& names, ProfileBuilder& builder)
      : names_(names), builder_(builder), locations_(names.size()) {}

  StackId Push(StackId caller, NameId name) { return builder_.Push(caller, LocationOf(name)); }
  // As Push(), unless `caller` ends in "[not shown]" already.
  StackId PushHidden(StackId caller);
  // The row's own frame, with the binary that the row gives.
  StackId PushRow(StackId caller, const WeightedEntry& entry);
  StackId parent(StackId stack) const { return builder_.profile().parent(stack); }
  LocationId leaf(StackId stack) const { return builder_.profile().leaf(stack); }

  LabelSetId LabelsOf(const WeightedEntry& entry) { return InternLabels(entry, false); }
  // Only the labels that are the same for every frame of a sample. Rows that differ in these labels
  // have no sample in common.
  LabelSetId ThreadOf(const WeightedEntry& entry) { return InternLabels(entry, true); }

  // Rounds the weight. Nothing is added for a type of -1.
  void Add(StackId stack, LabelSetId labels, int type, double weight);
  // What has been added to a type.
  double Sum(int type) const { return static_cast<size_t>(type) < sums_.size() ? sums_[type] : 0; }

 private:
  LocationId LocationOf(NameId name);
  LabelSetId InternLabels(const WeightedEntry& entry, bool thread_only);

  const Names& names_;
  ProfileBuilder& builder_;
  std::vector<LocationId> locations_;
  std::vector<double> sums_;
  // Most rows have the labels of the row before. The second is for `thread_only`.
  std::pair<const RowKeys*, LabelSetId> last_labels_[2] = {};
};

}  // namespace profconv::perf_report
