#include "converters/transforms/arrange.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/model/copier.h"
#include "converters/model/intern/pair_index.h"
#include "converters/model/validator.h"

namespace profconv {
namespace {

StackId RootOf(absl::Span<const std::string> keys, LabelSetId labels, Rebuild& result) {
  StackId root = 0;
  for (const std::string& key : keys) {
    const std::string value = result.old.LabelText(labels, key);
    if (value.empty()) continue;
    const std::string name = key == kCommLabel ? value : absl::StrCat(key, "=", value);
    root =
        result.builder.Push(root, result.builder.InternFrame({.name = name, .marks = ir::GROUP}));
  }
  return root;
}

}  // namespace

absl::Status Reverse(Profile& profile, MemoryBudget& memory) {
  Rebuild result(profile, &memory);
  result.builder.metadata().set_reversed(!profile.metadata().reversed());
  std::vector<StackId> reversed(profile.stack_count());
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    StackId& stack = reversed[profile.stack_of(sample)];
    if (stack == 0) {
      for (StackId rest = profile.stack_of(sample); rest != 0; rest = profile.parent(rest))
        stack = result.builder.Push(stack, result.copy.CopyAsCall(profile.leaf(rest)));
    }
    result.Add(sample, stack);
    RETURN_IF_ERROR(result.builder.status());  // A chain of n frames can become n stacks of n/2.
  }
  return result.Into(profile);
}

absl::Status GroupBy(absl::Span<const std::string> keys, Profile& profile, MemoryBudget& memory) {
  if (keys.empty()) return absl::OkStatus();
  Rebuild result(profile, &memory);
  std::vector<StackId> roots(profile.label_set_count(), UINT32_MAX);
  std::vector<LocationId> frames;
  PairIndex seen;  // From a stack and a root to an entry of `grouped`.
  std::vector<StackId> grouped(1);
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    StackId& root = roots[profile.labels_of(sample)];
    if (root == UINT32_MAX) root = RootOf(keys, profile.labels_of(sample), result);
    const uint32_t entry = seen.FindOrInsert(profile.stack_of(sample), root, grouped.size());
    if (entry == grouped.size()) {
      StackId& stack = grouped.emplace_back(root);
      profile.Unwind(profile.stack_of(sample), frames);
      for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
        stack = result.builder.Push(stack, result.copy.CopyLocation(*frame));
    }
    result.Add(sample, grouped[entry]);
    RETURN_IF_ERROR(result.builder.status());
  }
  RETURN_IF_ERROR(result.Into(profile));
  return Validate(profile.data());  // Stacks have grown.
}

size_t CountLabelled(absl::string_view key, const Profile& profile) {
  std::vector<bool> has_key(profile.label_set_count());
  for (LabelSetId id = 1; id < has_key.size(); ++id)
    has_key[id] = !profile.LabelText(id, key).empty();
  size_t count = 0;
  for (const LabelSetId id : profile.data().samples().labels()) count += has_key[id] ? 1 : 0;
  return count;
}

}  // namespace profconv
