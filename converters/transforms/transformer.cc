#include "converters/transforms/transformer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/model/name_tree.h"
#include "converters/transforms/arrange.h"
#include "converters/transforms/demangle.h"
#include "converters/transforms/select.h"

namespace profconv {
namespace {

Detail DetailOfLabel(absl::string_view key) {
  return {.threads = key == kPidLabel || key == kTidLabel, .cpus = key == kCpuLabel};
}

}  // namespace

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
  return detail;
}

absl::Status Transformer::Select(Profile& profile, Diagnostics& diagnostics) const {
  if (!options_.sample_type.empty()) RETURN_IF_ERROR(SelectType(options_.sample_type, profile));
  RETURN_IF_ERROR(NameType(options_.type_name, options_.type_unit, profile, diagnostics));
  if (options_.demangle) Demangle(profile);
  return FilterSamples(options_.samples, profile);
}

absl::Status Transformer::Arrange(Profile& profile, MemoryBudget& memory) const {
  if (options_.reverse) RETURN_IF_ERROR(Reverse(profile, memory));
  RETURN_IF_ERROR(GroupBy(group_keys_, profile, memory));
  if (!options_.collapse.has_value()) return absl::OkStatus();
  RETURN_IF_ERROR(CheckRoomForNames(profile, memory));
  return Collapse(*options_.collapse, profile);
}

absl::Status Transformer::CheckGroups(absl::Span<const Profile* const> profiles) const {
  for (const std::string& key : group_keys_) {
    const auto has_key = [&](const Profile* profile) { return CountLabelled(key, *profile) > 0; };
    if (std::none_of(profiles.begin(), profiles.end(), has_key))
      return InputError(
          absl::StrCat("cannot group by ", Quoted(key), ": no sample has that label"));
  }
  return absl::OkStatus();
}

}  // namespace profconv
