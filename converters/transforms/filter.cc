#include "converters/transforms/filter.h"

#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/model/copier.h"

namespace profconv {
namespace {

// What the patterns say about a stack.
enum Finding : uint8_t {
  kInFocus = 1,
  kIgnored = 2,
  kHidden = 4,         // The leaf frame is hidden.
  kLocationShown = 8,  // The leaf, or a frame that the leaf is inlined into, is not hidden.
};

// For each location, whether it matches. Each string is tested once, however many frames have it.
std::vector<bool> MatchingFrames(const Pattern& pattern, const Profile& profile) {
  std::vector<bool> found(profile.location_count());
  if (pattern == nullptr) return found;
  const auto matches = [&](absl::string_view text) {
    return RE2::PartialMatch({text.data(), text.size()}, *pattern);
  };
  std::vector<std::optional<bool>> known(profile.string_count());
  const auto string_matches = [&](StringId id) {
    std::optional<bool>& answer = known[id];
    if (!answer.has_value()) answer = id != 0 && matches(profile.string(id));
    return *answer;
  };
  for (LocationId id = 1; id < found.size(); ++id) {
    const Location location = profile.location(id);
    const Function function = profile.function(location.function);
    found[id] =
        (function.name != 0 ? string_matches(function.name) : matches(profile.FrameName(id))) ||
        string_matches(function.file) || string_matches(profile.mapping(location.mapping).file());
  }
  return found;
}

bool IsJoinedToCaller(const Profile& profile, LocationId id) {
  return (profile.data().locations().marks(static_cast<int>(id)) & ir::JOINED) != 0;
}

std::vector<uint8_t> ExamineStacks(const FrameFilter& filter, const Profile& profile) {
  const std::vector<bool> focus = MatchingFrames(filter.focus, profile);
  const std::vector<bool> ignore = MatchingFrames(filter.ignore, profile);
  const std::vector<bool> hide = MatchingFrames(filter.hide, profile);
  std::vector<uint8_t> findings(profile.stack_count());
  if (filter.focus == nullptr) findings[0] = kInFocus;
  for (StackId stack = 1; stack < findings.size(); ++stack) {
    const LocationId frame = profile.leaf(stack);
    const int inherited =
        kInFocus | kIgnored | (IsJoinedToCaller(profile, frame) ? kLocationShown : 0);
    findings[stack] = (findings[profile.parent(stack)] & inherited) |
                      (focus[frame] ? kInFocus : 0) | (ignore[frame] ? kIgnored : 0) |
                      (hide[frame] ? kHidden : kLocationShown);
  }
  return findings;
}

bool Holds(const LabelCondition& condition, const Profile& profile, LabelSetId labels) {
  for (const Label& label : profile.labels(labels)) {
    if (profile.string(label.key) != condition.key) continue;
    const std::string value =
        label.text != 0 ? std::string(profile.string(label.text)) : absl::StrCat(label.number);
    if (RE2::FullMatch(value, *condition.value)) return condition.wanted;
  }
  return !condition.wanted;
}

// Replaces `profile` with what a filter has left of it, and notes how much has gone.
absl::Status KeepRest(Rebuild& result, Profile& profile) {
  for (int index = 0; index < profile.type_count(); ++index) {
    ir::SampleType& type = result.builder.sample_type(index);
    int64_t sum = 0;
    const bool overflows = __builtin_add_overflow(
        type.filtered_out(), profile.Total(index) - result.builder.profile().Total(index), &sum);
    type.set_filtered_out(overflows ? 0 : sum);
  }
  return result.Into(profile);
}

struct TimeSpan {
  __int128 start = 0;
  __int128 end = 0;
};

// The part of the recording that the filter asks for.
absl::StatusOr<TimeSpan> ResolveTimes(const SampleFilter& filter, const Profile& profile) {
  if (!profile.has_times())
    return InputError("a range of time needs time stamps, and the input has none");
  const auto& times = profile.data().samples().time();
  const auto [first, last] = std::minmax_element(times.begin(), times.end());
  const __int128 origin = *first;
  const auto resolve = [&](const TimeBound& bound) {
    return (bound.relative ? origin : 0) + bound.nanoseconds;
  };
  TimeSpan span{origin, __int128{*last} + 1};
  if (filter.start.has_value()) span.start = std::max(span.start, resolve(*filter.start));
  if (filter.end.has_value()) span.end = std::min(span.end, resolve(*filter.end));
  return span;
}

}  // namespace

absl::StatusOr<Pattern> CompilePattern(absl::string_view name,
                                       const std::vector<std::string>& texts) {
  Pattern pattern;
  for (const std::string& text : texts) {
    if (text.empty()) continue;
    // Each text is checked alone, since two faulty texts could join into a valid pattern.
    Pattern next = std::make_shared<const RE2>(text, RE2::Quiet);
    if (next->ok() && pattern != nullptr) {
      next = std::make_shared<const RE2>(
          absl::StrCat("(?:", pattern->pattern(), ")|(?:", text, ")"), RE2::Quiet);
    }
    if (!next->ok())
      return UsageError(
          absl::StrCat(name, " needs a regular expression: ", Printable(next->error())));
    pattern = std::move(next);
  }
  return pattern;
}

absl::Status FilterFrames(const FrameFilter& filter, Profile& profile) {
  if (filter.empty()) return absl::OkStatus();
  const std::vector<uint8_t> findings = ExamineStacks(filter, profile);
  Rebuild result(profile);
  const auto step = [&](StackId caller, StackId stack) {
    if ((findings[stack] & kHidden) != 0) return caller;
    const LocationId frame = profile.leaf(stack);
    const bool orphan =
        IsJoinedToCaller(profile, frame) && (findings[profile.parent(stack)] & kLocationShown) == 0;
    return result.builder.Push(
        caller, orphan ? result.copy.CopyAsCall(frame) : result.copy.CopyLocation(frame));
  };
  StackMap stacks(profile);
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    const StackId stack = profile.stack_of(sample);
    if ((findings[stack] & (kInFocus | kIgnored)) != kInFocus) continue;
    const StackId shown = stacks.Get(stack, step);
    if (shown != 0 || stack == 0) result.Add(sample, shown);
  }
  return KeepRest(result, profile);
}

absl::Status FilterSamples(const SampleFilter& filter, Profile& profile) {
  if (filter.empty()) return absl::OkStatus();
  std::vector<bool> passes(profile.label_set_count());
  for (LabelSetId id = 0; id < passes.size(); ++id) {
    passes[id] = std::all_of(filter.labels.begin(), filter.labels.end(),
                             [&](const LabelCondition& test) { return Holds(test, profile, id); });
  }
  Rebuild result(profile);
  TimeSpan span;
  if (filter.has_times()) {
    ASSIGN_OR_RETURN(span, ResolveTimes(filter, profile));
    result.builder.metadata().set_duration_nanos(static_cast<int64_t>(std::clamp<__int128>(
        span.end - span.start, 0, std::max<int64_t>(profile.metadata().duration_nanos(), 0))));
  }
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    const bool in_time = !filter.has_times() || (profile.time_of(sample) >= span.start &&
                                                 profile.time_of(sample) < span.end);
    if (in_time && passes[profile.labels_of(sample)])
      result.Add(sample, result.copy.CopyStack(profile.stack_of(sample)));
  }
  return KeepRest(result, profile);
}

}  // namespace profconv
