#include "converters/model/validator.h"

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/model/rows.h"

namespace profconv {
namespace {

constexpr uint32_t kMaxDecimals = 18;

// Collects the first fault, so that a list of checks reads as a list.
class Checks {
 public:
  void That(bool holds, absl::string_view fault) {
    if (!holds && status_.ok()) status_ = InputError(absl::StrCat("invalid profile: ", fault));
  }

  void SameLength(absl::string_view table, std::initializer_list<int> columns) {
    if (std::min(columns) != std::max(columns)) {
      That(false, absl::StrCat("the columns of ", table, " differ in length"));
    }
  }

  void InRange(absl::string_view column, absl::Span<const uint32_t> ids, int rows) {
    uint32_t highest = 0;
    for (const uint32_t id : ids) highest = std::max(highest, id);
    if (highest >= static_cast<uint32_t>(rows)) {
      That(false, absl::StrCat(column, " refers to row ", highest, " of a table of ", rows));
    }
  }

  const absl::Status& status() const { return status_; }

 private:
  absl::Status status_;
};

absl::Status CheckShape(const ir::Profile& profile) {
  const ir::Functions& functions = profile.functions();
  const ir::Locations& locations = profile.locations();
  const ir::LabelSets& labels = profile.label_sets();
  const ir::Samples& samples = profile.samples();
  Checks check;
  check.SameLength("functions",
                   {functions.name_size(), functions.system_name_size(), functions.file_size(),
                    functions.start_line_size(), functions.start_column_size()});
  check.SameLength("locations",
                   {locations.function_size(), locations.mapping_size(), locations.address_size(),
                    locations.line_size(), locations.column_size(), locations.marks_size()});
  check.SameLength("stacks", {profile.stacks().parent_size(), profile.stacks().location_size()});
  check.SameLength("label_sets", {labels.key_size(), labels.text_size(), labels.number_size(),
                                  labels.unit_size()});
  check.SameLength("samples",
                   {samples.stack_size(), samples.labels_size(),
                    samples.time().empty() ? samples.stack_size() : samples.time_size()});
  check.That(samples.time().empty() || samples.ordered(), "samples have times but no order");
  check.That(!profile.sample_types().empty(), "there is no sample type");
  check.That(profile.sample_types_size() <= static_cast<int>(kMaxSampleTypes),
             "there are too many sample types");
  check.That(samples.values_size() == int64_t{samples.stack_size()} * profile.sample_types_size(),
             "a sample needs one value for each sample type");
  RETURN_IF_ERROR(check.status());

  check.That(!profile.strings().empty() && profile.strings(0).empty(), "string 0 must be empty");
  check.That(!profile.mappings().empty() && profile.mappings(0).ByteSizeLong() == 0,
             "mapping 0 must be empty");
  check.That(!functions.name().empty() && functions.name(0) == 0, "function 0 must be empty");
  check.That(!locations.function().empty() && locations.function(0) == 0,
             "location 0 must be empty");
  check.That(!profile.stacks().parent().empty() && profile.stacks().parent(0) == 0,
             "stack 0 must be empty");
  check.That(!labels.end().empty() && labels.end(0) == 0, "label set 0 must be empty");
  check.That(std::is_sorted(labels.end().begin(), labels.end().end()),
             "label_sets.end must ascend");
  return check.status();
}

absl::Status CheckReferences(const ir::Profile& profile) {
  const int strings = profile.strings_size();
  Checks check;
  for (const ir::SampleType& type : profile.sample_types()) {
    check.InRange("a sample type", {type.name(), type.unit()}, strings);
    check.That(type.decimals() <= kMaxDecimals, "a sample type has too many decimals");
    check.That(type.interval() >= 0, "a sample type has a negative interval");
  }
  for (const ir::Mapping& mapping : profile.mappings()) {
    check.InRange("a mapping", {mapping.file(), mapping.build_id()}, strings);
  }
  const ir::Functions& functions = profile.functions();
  check.InRange("functions.name", functions.name(), strings);
  check.InRange("functions.system_name", functions.system_name(), strings);
  check.InRange("functions.file", functions.file(), strings);
  check.InRange("locations.function", profile.locations().function(), functions.name_size());
  check.InRange("locations.mapping", profile.locations().mapping(), profile.mappings_size());
  check.InRange("stacks.location", profile.stacks().location(),
                profile.locations().function_size());
  const ir::LabelSets& labels = profile.label_sets();
  check.InRange("label_sets.end", labels.end(), labels.key_size() + 1);
  check.InRange("label_sets.key", labels.key(), strings);
  check.InRange("label_sets.text", labels.text(), strings);
  check.InRange("label_sets.unit", labels.unit(), strings);
  check.InRange("samples.stack", profile.samples().stack(), profile.stacks().parent_size());
  check.InRange("samples.labels", profile.samples().labels(), labels.end_size());
  const ir::Metadata& metadata = profile.metadata();
  check.InRange(
      "metadata",
      {metadata.source_format(), metadata.default_sample_type(), metadata.period_type(),
       metadata.period_unit(), metadata.drop_frames(), metadata.keep_frames(), metadata.doc_url()},
      strings);
  check.InRange("metadata.source_header", metadata.source_header(), strings);
  check.InRange("metadata.comments", metadata.comments(), strings);
  for (const ir::DeclaredCount& count : metadata.declared()) {
    check.InRange("a declared count", {count.name()}, strings);
  }
  return check.status();
}

absl::Status CheckStacks(const ir::Stacks& stacks) {
  std::vector<uint32_t> depth(stacks.parent_size());
  for (int row = 1; row < stacks.parent_size(); ++row) {
    if (stacks.parent(row) >= static_cast<uint32_t>(row) || stacks.location(row) == 0) {
      return InputError(absl::StrCat("invalid profile: stack ", row,
                                     " needs a location, and a parent that comes before it"));
    }
    depth[row] = depth[stacks.parent(row)] + 1;
    if (depth[row] > kMaxStackFrames) {
      return InputError(absl::StrCat("a stack has more than ", kMaxStackFrames, " frames"));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckSums(const ir::Profile& profile) {
  std::vector<uint64_t> sums(profile.sample_types_size());
  int type = 0;
  for (const int64_t value : profile.samples().values()) {
    if (!AddMagnitude(value, sums[type])) {
      const std::string& name =
          profile.strings(static_cast<int>(profile.sample_types(type).name()));
      return InputError(absl::StrCat("the sum of ", Quoted(name), " does not fit in 64 bits"));
    }
    if (++type == profile.sample_types_size()) type = 0;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Validate(const ir::Profile& profile) {
  RETURN_IF_ERROR(CheckShape(profile));
  RETURN_IF_ERROR(CheckReferences(profile));
  RETURN_IF_ERROR(CheckStacks(profile.stacks()));
  return CheckSums(profile);
}

}  // namespace profconv
