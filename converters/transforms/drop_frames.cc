#include "converters/transforms/drop_frames.h"

#include <re2/re2.h>

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/model/copier.h"

namespace profconv {
namespace {

// What pprof matches: the name without PowerPC's leading dot and without its parameters.
absl::string_view NameToMatch(absl::string_view name) {
  name = absl::StripPrefix(name, ".");
  for (size_t open = name.find('('); open != name.npos; open = name.find('(', open + 1)) {
    const absl::string_view rest = name.substr(open);
    const bool call_operator =
        absl::EndsWith(name.substr(0, open), "operator") && absl::StartsWith(rest, "()");
    if (!call_operator && !absl::StartsWith(rest, "(anonymous namespace)"))
      return name.substr(0, open);
  }
  return name;
}

// For each location, whether its function is to be dropped.
std::vector<bool> LocationsToDrop(const RE2& drop, const RE2& keep, const Profile& profile) {
  std::vector<std::optional<bool>> by_name(profile.string_count());
  std::vector<bool> dropped(profile.location_count());
  for (LocationId id = 1; id < dropped.size(); ++id) {
    const StringId name = profile.function(profile.location(id).function).name;
    if (name == 0) continue;
    std::optional<bool>& known = by_name[name];
    if (!known.has_value()) {
      const std::string text(NameToMatch(profile.string(name)));
      known = RE2::FullMatch(text, drop) && (keep.pattern().empty() || !RE2::FullMatch(text, keep));
    }
    dropped[id] = *known;
  }
  return dropped;
}

// Where a walk from the root stands after a frame. pprof judges whole locations, each of which is a
// call and the frames that are inlined into it.
struct DropState {
  bool has_kept_location = false;  // An earlier location has no matching frame.
  bool location_matches = true;    // The current one has such a frame. True at the root.
  bool dropped = false;            // This frame is dropped.
};

DropState NextDropState(DropState state, bool inlined, bool matches) {
  if (state.dropped && (inlined || state.has_kept_location)) return state;
  if (!inlined) state = {state.has_kept_location || !state.location_matches, false};
  if (matches && !state.location_matches) {
    state.location_matches = true;
    state.dropped = state.has_kept_location || inlined;
  }
  return state;
}

}  // namespace

absl::Status ApplyDropFrames(Profile& profile, Diagnostics& diagnostics) {
  ir::Metadata& metadata = profile.mutable_metadata();
  if (metadata.drop_frames() == 0) return absl::OkStatus();
  const RE2 drop(std::string(profile.string(metadata.drop_frames())), RE2::Quiet);
  const RE2 keep(std::string(profile.string(metadata.keep_frames())), RE2::Quiet);
  metadata.clear_drop_frames();
  metadata.clear_keep_frames();
  if (!drop.ok() || !keep.ok()) {
    diagnostics.Report(Code::kNotExpressed,
                       "kept all frames: drop_frames or keep_frames is no regular expression");
    return absl::OkStatus();
  }

  const std::vector<bool> matches = LocationsToDrop(drop, keep, profile);
  std::vector<DropState> states(profile.stack_count());
  bool any_dropped = false;
  for (StackId stack = 1; stack < states.size(); ++stack) {
    const LocationId frame = profile.leaf(stack);
    const bool inlined = (profile.location(frame).marks & ir::JOINED) != 0;
    states[stack] = NextDropState(states[profile.parent(stack)], inlined, matches[frame]);
    any_dropped |= states[stack].dropped;
  }
  if (!any_dropped) return absl::OkStatus();
  diagnostics.Report(Code::kNotExpressed, "cut stacks at the profile's drop_frames, as pprof does");

  Rebuild result(profile);
  const auto step = [&](StackId caller, StackId stack) {
    if (states[stack].dropped) return caller;
    return result.builder.Push(caller, result.copy.CopyLocation(profile.leaf(stack)));
  };
  StackMap stacks(profile);
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample)
    result.Add(sample, stacks.Get(profile.stack_of(sample), step));
  return result.Into(profile);
}

}  // namespace profconv
