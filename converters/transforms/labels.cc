#include "converters/transforms/labels.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/model/rows.h"
#include "converters/transforms/arrange.h"
#include "converters/transforms/tables.h"

namespace profconv {
namespace {

// Replaces the table of label sets with one in which each sample has the edited form of its set.
void EditLabels(absl::FunctionRef<void(std::vector<Label>&)> edit, Profile& profile) {
  constexpr LabelSetId kPending = UINT32_MAX;
  ir::LabelSets table;
  table.add_end(0);
  std::vector<LabelSetId> edited(profile.label_set_count(), kPending);
  for (LabelSetId& id : *profile.mutable_data().mutable_samples()->mutable_labels()) {
    if (edited[id] == kPending) {
      std::vector<Label> labels = id == 0 ? std::vector<Label>() : profile.labels(id);
      edit(labels);
      for (const Label& label : labels) AppendRow(label, table);
      edited[id] = labels.empty() ? 0 : table.end_size();
      if (!labels.empty()) table.add_end(table.key_size());
    }
    id = edited[id];
  }
  profile.mutable_data().mutable_label_sets()->Swap(&table);
}

void SetLabel(absl::string_view key, absl::string_view value, Profile& profile) {
  const Label added{.key = AppendString(key, profile), .text = AppendString(value, profile)};
  EditLabels(
      [&](std::vector<Label>& labels) {
        std::erase_if(labels, [&](const Label& label) { return profile.string(label.key) == key; });
        if (added.text != 0) labels.push_back(added);
      },
      profile);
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
  EditLabels([&](std::vector<Label>& labels) { std::erase_if(labels, is_listed); }, profile);
}

}  // namespace profconv
