#include "cli/filter_flags.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/text/numbers.h"

namespace profconv::cli {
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
    ASSIGN_OR_RETURN(Pattern value, CompilePattern(flag, {parts.second}));
    filter.labels.push_back({parts.first, std::move(value), wanted});
  }
  return absl::OkStatus();
}

absl::Status AddNewLabels(const std::vector<std::string>& texts, std::vector<NewLabel>& labels) {
  for (const std::string& text : texts) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
    // Other braces are more likely a slip, such as {host}, than a part of the value.
    const std::string rest = absl::StrReplaceAll(parts.second, {{"{file}", ""}, {"{dir}", ""}});
    if (parts.first.empty() || parts.second.empty() || rest.find('{') != rest.npos) {
      return UsageError(absl::StrCat(
          "--label takes KEY=VALUE, where VALUE may hold {file} and {dir}, not ", Quoted(text)));
    }
    labels.push_back({parts.first, parts.second});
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

}  // namespace

absl::Status FilterFlags::ParseInto(TransformOptions& options) const {
  RETURN_IF_ERROR(AddNewLabels(labels, options.labels));
  RETURN_IF_ERROR(AddLabelConditions(focus_labels, true, options.samples));
  RETURN_IF_ERROR(AddLabelConditions(ignore_labels, false, options.samples));
  RETURN_IF_ERROR(SetTimeRange(time, options.samples));
  ASSIGN_OR_RETURN(options.frames.focus, CompilePattern("--focus", focus));
  ASSIGN_OR_RETURN(options.frames.ignore, CompilePattern("--ignore", ignore));
  ASSIGN_OR_RETURN(options.frames.hide, CompilePattern("--hide", hide));
  if (group_by.empty()) return absl::OkStatus();
  std::vector<std::string>& keys = options.group_by.emplace(group_by);
  if (std::erase(keys, "none") > 0 && !keys.empty())
    return UsageError("--group-by takes labels or none, not both");
  return absl::OkStatus();
}

}  // namespace profconv::cli
