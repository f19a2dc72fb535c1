#include "converters/formats/otlp/writer.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/pages.h"
#include "converters/base/status.h"
#include "converters/common/values/decimal_units.h"
#include "converters/formats/otlp/json.h"
#include "converters/formats/otlp/table_writer.h"
#include "converters/model/meaning.h"

namespace profconv::otlp {
namespace {

class Exporter {
 public:
  explicit Exporter(const Profile& source)
      : source_(source), tables_(source), placements_(source.label_set_count()) {
    const ir::Metadata& metadata = source.metadata();
    start_ = metadata.time_nanos();
    duration_ = metadata.duration_nanos();
    if (source.has_times()) {
      const auto [first, last] = absl::c_minmax_element(source.data().samples().time());
      origin_ = metadata.has_clock_origin() ? metadata.clock_origin()
                : start_ != 0               ? start_ - *first
                                            : 0;
      start_ = origin_ + *first;
      duration_ = static_cast<uint64_t>(*last) - *first + 1;
    }
    // Readers add up profiles of one type, so no two types may have one name.
    for (int type = 0; type < source.type_count(); ++type) {
      const absl::string_view name = source.type_name(type);
      names_.push_back(absl::c_linear_search(names_, name) ? absl::StrCat(name, "#", type + 1)
                                                           : std::string(name));
    }
    GroupSamples();
  }

  // May be called again, and then gives the same fields.
  void Emit(Outlet& out) {
    for (const auto& [attributes, ids] : by_resource_) {
      out.Open(data::kResourceProfiles);
      out.Add(Draft().Bytes(resource_profiles::kResource, attributes));
      out.Open(resource_profiles::kScopeProfiles);
      out.Add(Draft().Child(scope_profiles::kScope, Scope()));
      for (int type = 0; type < source_.type_count(); ++type) EmitProfile(type, ids, out);
      out.Close();
      out.Close();
    }
    if (!dictionary_.has_value()) dictionary_ = tables_.Finish();
    out.Add(*dictionary_);
  }

 private:
  void GroupSamples() {
    std::vector<std::vector<SampleId>*> group_of(placements_.size());
    for (SampleId id = 0; id < source_.sample_count(); ++id) {
      const LabelSetId labels = source_.labels_of(id);
      if (group_of[labels] == nullptr)
        group_of[labels] =
            &by_resource_[(placements_[labels] = tables_.Place(labels)).resource.bytes()];
      MakeRoom(*group_of[labels], 1);
      group_of[labels]->push_back(id);
    }
    const auto place = [&](SampleId id) {
      return std::tuple(IdentityOf(id), source_.has_times() ? source_.time_of(id) : 0, id);
    };
    for (auto& [attributes, ids] : by_resource_)
      absl::c_sort(ids, [&](SampleId a, SampleId b) { return place(a) < place(b); });
  }

  std::pair<StackId, LabelSetId> IdentityOf(SampleId id) const {
    return {source_.stack_of(id), source_.labels_of(id)};
  }

  Draft Scope() const {
    Draft row;
    row.Bytes(scope::kName, "profconv")
        .Child(scope::kAttributes,
               KeyValue(kDefaultTypeKey, TextValue(names_[source_.default_type()])));
    if (source_.has_times())
      row.Child(scope::kAttributes,
                KeyValue(source_.metadata().has_clock_origin() ? kOriginKey : kGuessedOriginKey,
                         Draft().AlwaysNumber(any::kInt, origin_)));
    return row;
  }

  Draft ValueType(absl::string_view name, absl::string_view unit) {
    return Draft()
        .Number(value_type::kType, tables_.StringIndex(name))
        .Number(value_type::kUnit, tables_.StringIndex(unit));
  }

  // `ids` have one stack and one set of labels.
  void AddSample(int type, absl::Span<const SampleId> ids, Outlet& out) {
    std::vector<uint64_t> values;
    std::vector<uint64_t> times;
    for (const SampleId id : ids) {
      // A sample with no weight at all stays, as one of the default type.
      const auto all = absl::MakeConstSpan(source_.data().samples().values())
                           .subspan(size_t{id} * source_.type_count(), source_.type_count());
      if (all[type] == 0 &&
          (type != source_.default_type() || absl::c_any_of(all, std::identity())))
        continue;
      if (source_.has_times()) times.push_back(origin_ + source_.time_of(id));
      if (source_.has_times() || values.empty()) values.push_back(0);
      values.back() += all[type];
    }
    if (values.empty()) return;
    const TableWriter::Placement& placement = placements_[source_.labels_of(ids[0])];
    Draft row;
    row.Number(sample::kStack, tables_.StackIndex(source_.stack_of(ids[0])))
        .Numbers(sample::kAttributes, placement.attributes)
        .Number(sample::kLink, placement.link);
    out.Add(Draft().Child(profile::kSamples,
                          row.Numbers(sample::kValues, values).Fixed64s(sample::kTimes, times)));
  }

  void EmitProfile(int type, absl::Span<const SampleId> ids, Outlet& out) {
    constexpr size_t kMostTimes = size_t{1} << 16;  // In one sample, which is held in memory.
    out.Open(scope_profiles::kProfiles);
    out.Add(Draft().Child(
        profile::kSampleType,
        ValueType(names_[type],
                  UnitWithDecimals(source_.type_unit(type), source_.type(type).decimals()))));
    while (!ids.empty()) {
      size_t count = 1;
      while (count < std::min(ids.size(), kMostTimes) &&
             IdentityOf(ids[count]) == IdentityOf(ids[0]))
        ++count;
      AddSample(type, ids.first(count), out);
      ids.remove_prefix(count);
    }
    out.Add(FieldsAfterSamples(type));
    out.Close();
  }

  Draft FieldsAfterSamples(int type) {
    const ir::Metadata& metadata = source_.metadata();
    Draft out;
    out.Fixed64(profile::kTime, start_).Number(profile::kDuration, duration_);
    if (metadata.period() != 0)
      out.Child(profile::kPeriodType, ValueType(source_.string(metadata.period_type()),
                                                source_.string(metadata.period_unit())))
          .Number(profile::kPeriod, metadata.period());
    Draft comments;
    for (const StringId comment : metadata.comments())
      comments.Child(list::kValues, TextValue(source_.string(comment)));
    for (const std::string& caveat : Caveats(source_, type))
      comments.Child(list::kValues, TextValue(caveat));
    if (!comments.bytes().empty())
      out.Numbers(profile::kAttributes,
                  {tables_.AttributeIndex(kCommentKey, Draft().Child(any::kArray, comments))});
    return out;
  }

  const Profile& source_;
  TableWriter tables_;
  std::vector<TableWriter::Placement> placements_;  // Of each label set.
  std::vector<std::string> names_;                  // Of the sample types.
  std::map<std::string, std::vector<SampleId>> by_resource_;
  std::optional<Draft> dictionary_;
  uint64_t origin_ = 0, start_ = 0, duration_ = 0;
};

void ReportUnknownOrigin(const Profile& source, Diagnostics& diagnostics) {
  if (source.has_times() && !source.metadata().has_clock_origin() &&
      source.metadata().time_nanos() == 0)
    diagnostics.Report(Code::kNotExpressed,
                       "the input does not say when it was recorded, so its times lie in 1970; "
                       "with perf, record with -k mono");
}

}  // namespace

absl::Status Write(const Profile& source, const WriteContext& context, Output& out) {
  out.LimitSize(kMaxMessageBytes,
                InputError("the profile needs more than the 2 GiB that an OTLP message can hold"));
  ReportUnknownOrigin(source, context.diagnostics);
  Exporter exporter(source);
  WriteAsWire([&](Outlet& outlet) { exporter.Emit(outlet); }, out);
  return absl::OkStatus();
}

absl::Status WriteJson(const Profile& source, const WriteContext& context, Output& out) {
  json::Writer json(out);
  ReportUnknownOrigin(source, context.diagnostics);
  Exporter exporter(source);
  WriteAsJson([&](Outlet& outlet) { exporter.Emit(outlet); }, json);
  out.Write("\n");
  return absl::OkStatus();
}

}  // namespace profconv::otlp
