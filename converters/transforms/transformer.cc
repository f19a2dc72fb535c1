#include "converters/transforms/transformer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/model/function_weights.h"
#include "converters/model/name_tree.h"
#include "converters/transforms/arrange.h"
#include "converters/transforms/demangle.h"
#include "converters/transforms/drop_frames.h"
#include "converters/transforms/rename.h"
#include "converters/transforms/sample_types.h"
#include "converters/transforms/select.h"
#include "converters/transforms/tables.h"

namespace profconv {
namespace {

Detail DetailOfLabel(absl::string_view key) {
  return {.threads = key == kPidLabel || key == kTidLabel, .cpus = key == kCpuLabel};
}

}  // namespace

Transformer::Transformer(TransformOptions options, const Purpose& purpose)
    : options_(std::move(options)),
      purpose_(purpose),
      group_keys_(options_.group_by.value_or(std::vector<std::string>())) {
  for (const std::string& key : group_keys_) purpose_.wants_host_label |= key == kHostLabel;
  for (const LabelCondition& condition : options_.samples.labels)
    purpose_.wants_host_label |= condition.key == kHostLabel;
  // drop_frames is meant for the stacks and the names as they were recorded.
  if (!options_.frames.empty() || options_.reverse || !group_keys_.empty() ||
      options_.short_names || options_.lines)
    purpose_.keeps_drop_frames = false;
}

bool Transformer::uses_one_type() const {
  // After a filter, the summary gives the totals that are left of all types.
  const bool filters = !options_.samples.empty() || !options_.frames.empty();
  return options_.rate == 0 && (!options_.sample_type.empty() || !filters);
}

Detail Transformer::needs() const {
  Detail detail{.order = options_.samples.has_times(),
                .binaries = !options_.frames.empty(),
                .sources = !options_.frames.empty()};
  for (const LabelCondition& condition : options_.samples.labels)
    detail = detail | DetailOfLabel(condition.key);
  return detail | arranging_needs();
}

Detail Transformer::arranging_needs() const {
  Detail detail = options_.collapse.has_value() ? options_.collapse->needs() : Detail{};
  for (const std::string& key : group_keys_) detail = detail | DetailOfLabel(key);
  detail.sources |= options_.lines;
  return detail;
}

absl::StatusOr<Sampling> Transformer::Select(const InputPlace& place, Profile& profile,
                                             Diagnostics& diagnostics) const {
  ASSIGN_OR_RETURN(Sampling sampling, SelectTypes(profile, diagnostics));
  SetLabels(options_.labels, place, profile);
  if (purpose_.wants_host_label) AddHostLabel(profile);
  if (options_.demangle) Demangle(profile);
  if (!purpose_.keeps_drop_frames) RETURN_IF_ERROR(ApplyDropFrames(profile, diagnostics));
  RETURN_IF_ERROR(FilterSamples(options_.samples, profile));
  return sampling;
}

absl::StatusOr<Sampling> Transformer::SelectTypes(Profile& profile,
                                                  Diagnostics& diagnostics) const {
  if (options_.rate > 0) RETURN_IF_ERROR(AddCpuTime(options_.rate, profile, diagnostics));
  int chosen = profile.default_type();
  if (!options_.sample_type.empty()) {
    ASSIGN_OR_RETURN(chosen, FindNamedType(options_.sample_type, profile));
  }
  const Sampling sampling = Sampling::Of(
      profile, profile.type_name(chosen) == kSamplesType ? profile.default_type() : chosen);
  // A Self column has no callers, so it cannot follow a change to the stacks.
  const bool reshaped = !options_.frames.empty() || options_.reverse;
  if (!options_.sample_type.empty()) {
    const int self = purpose_.shows_self && !reshaped ? FindSelfColumn(profile, chosen) : -1;
    KeepTypes(self < 0 ? std::vector{chosen} : std::vector{self, chosen}, profile);
    if (self >= 0) profile.mutable_data().mutable_metadata()->clear_default_sample_type();
  } else if (purpose_.shows_self && reshaped) {
    DropTypes(IsSelfColumn, profile);
  }
  RETURN_IF_ERROR(NameType(options_.type_name, options_.type_unit, profile, diagnostics));
  return sampling;
}

absl::Status Transformer::Arrange(Profile& profile, MemoryBudget& memory) const {
  if (options_.short_names) ShortenNames(profile);
  if (options_.lines) {
    RETURN_IF_ERROR(CheckRoomForNames(profile, memory));
    RETURN_IF_ERROR(NameLines(profile));
  }
  if (options_.reverse) RETURN_IF_ERROR(Reverse(profile, memory));
  RETURN_IF_ERROR(GroupBy(group_keys_, profile, memory));
  if (!options_.collapse.has_value()) return absl::OkStatus();
  RETURN_IF_ERROR(CheckRoomForNames(profile, memory));
  return Collapse(*options_.collapse, profile);
}

absl::Status Transformer::CheckGroups(absl::Span<const Profile* const> profiles) const {
  for (const std::string& key : group_keys_) {
    const auto has_key = [&](const Profile* profile) { return CountLabelled(key, *profile) > 0; };
    if (std::any_of(profiles.begin(), profiles.end(), has_key)) continue;
    return InputError(absl::StrCat(
        "cannot group by ", Quoted(key), ": no sample has that label",
        key == kHostLabel ? "; use `perf script --header`, or --label 'host={file}'" : ""));
  }
  return absl::OkStatus();
}

}  // namespace profconv
