#include "converters/transforms/labels.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/transforms/arrange.h"

namespace profconv {
namespace {

void SetLabel(absl::string_view key, absl::string_view value, Profile& profile) {
  const Label added{.key = profile.AddString(key), .text = profile.AddString(value)};
  profile.EditLabels([&](std::vector<Label>& labels) {
    std::erase_if(labels, [&](const Label& label) { return profile.string(label.key) == key; });
    if (added.text != 0) labels.push_back(added);
  });
}

// The value of a header line such as "# hostname : web1", or the empty text.
std::string HostInHeader(const Profile& profile) {
  for (const StringId id : profile.metadata().source_header()) {
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(absl::StripPrefix(profile.string(id), "#"), absl::MaxSplits(':', 1));
    if (absl::StripAsciiWhitespace(parts.first) == "hostname")
      return std::string(absl::StripAsciiWhitespace(parts.second));
  }
  return "";
}

}  // namespace

void SetLabels(absl::Span<const NewLabel> labels, const InputPlace& place, Profile& profile) {
  for (const NewLabel& label : labels) {
    SetLabel(label.key,
             absl::StrReplaceAll(label.value, {{"{file}", place.file}, {"{dir}", place.dir}}),
             profile);
  }
}

void AddHostLabel(Profile& profile) {
  const std::string host = HostInHeader(profile);
  if (!host.empty() && CountLabelled(kHostLabel, profile) == 0) SetLabel(kHostLabel, host, profile);
}

void RemoveLabels(absl::Span<const std::string> keys, Profile& profile) {
  if (keys.empty()) return;
  const auto is_listed = [&](const Label& label) {
    return std::find(keys.begin(), keys.end(), profile.string(label.key)) != keys.end();
  };
  profile.EditLabels([&](std::vector<Label>& labels) { std::erase_if(labels, is_listed); });
}

}  // namespace profconv
