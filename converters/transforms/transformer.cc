#include "converters/transforms/transformer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/text/numbers.h"
#include "converters/transforms/arrange.h"
#include "converters/transforms/demangle.h"
#include "converters/transforms/select.h"

namespace profconv {
namespace {

absl::Status AddLabelConditions(const std::vector<std::string>& texts, bool wanted,
                                SampleFilter& filter) {
  const absl::string_view flag = wanted ? "--focus-label" : "--ignore-label";
  for (const std::string& text : texts) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
    if (parts.first.empty() || parts.second.empty()) {
      return UsageError(
          absl::StrCat(flag, " takes KEY=REGEX, such as comm=nginx, not ", Quoted(text)));
    }
    ASSIGN_OR_RETURN(Pattern value, CompilePattern(flag, parts.second));
    filter.labels.push_back({parts.first, std::move(value), wanted});
  }
  return absl::OkStatus();
}

// An empty text is no bound.
bool ParseTimeBound(absl::string_view text, std::optional<TimeBound>& bound) {
  if (text.empty()) return true;
  const bool relative = absl::ConsumePrefix(&text, "+");
  const std::optional<Decimal> seconds = ParseDecimal(text);
  const std::optional<int64_t> nanoseconds = seconds ? seconds->InBillionths() : std::nullopt;
  if (!nanoseconds.has_value() || *nanoseconds < 0) return false;
  bound = TimeBound{*nanoseconds, relative};
  return true;
}

absl::Status SetTimeRange(absl::string_view text, SampleFilter& filter) {
  if (text.empty()) return absl::OkStatus();
  const std::vector<absl::string_view> parts = absl::StrSplit(text, ',');
  if (parts.size() != 2 || !ParseTimeBound(parts[0], filter.start) ||
      !ParseTimeBound(parts[1], filter.end)) {
    return UsageError(absl::StrCat(
        "--time takes START,END in seconds, such as 315.2,317 or +0.5,+2, not ", Quoted(text)));
  }
  if (filter.start && filter.end && filter.start->relative == filter.end->relative &&
      filter.start->nanoseconds >= filter.end->nanoseconds) {
    return UsageError("--time needs an end that is after the start");
  }
  return absl::OkStatus();
}

Detail DetailOfLabel(absl::string_view key) {
  return {.threads = key == kPidLabel || key == kTidLabel, .cpus = key == kCpuLabel};
}

}  // namespace

absl::StatusOr<Transformer> Transformer::Make(const TransformOptions& options) {
  Transformer made(options);
  RETURN_IF_ERROR(AddLabelConditions(options.focus_labels, true, made.samples_));
  RETURN_IF_ERROR(AddLabelConditions(options.ignore_labels, false, made.samples_));
  RETURN_IF_ERROR(SetTimeRange(options.time, made.samples_));
  ASSIGN_OR_RETURN(made.frames_.focus, CompilePattern("--focus", options.focus));
  ASSIGN_OR_RETURN(made.frames_.ignore, CompilePattern("--ignore", options.ignore));
  ASSIGN_OR_RETURN(made.frames_.hide, CompilePattern("--hide", options.hide));
  made.group_keys_ = options.group_by;
  if (std::erase(made.group_keys_, "none") > 0 && !made.group_keys_.empty())
    return UsageError("--group-by takes labels or none, not both");
  return made;
}

Detail Transformer::needs() const {
  Detail detail{
      .order = samples_.has_times(), .binaries = !frames_.empty(), .sources = !frames_.empty()};
  for (const LabelCondition& condition : samples_.labels)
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
  return FilterSamples(samples_, profile);
}

absl::Status Transformer::Arrange(Profile& profile) const {
  if (options_.reverse) RETURN_IF_ERROR(Reverse(profile));
  RETURN_IF_ERROR(GroupBy(group_keys_, profile));
  return options_.collapse.has_value() ? Collapse(*options_.collapse, profile) : absl::OkStatus();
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
