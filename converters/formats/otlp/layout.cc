#include "converters/formats/otlp/layout.h"

#include <array>
#include <cstdint>

#include "absl/strings/match.h"
#include "converters/base/status.h"

namespace profconv::otlp {
namespace {

constexpr SampleLayout kOldLayout{old_sample::kAttributes, old_sample::kLink, old_sample::kValues};

bool FitsLayout(const Message& row, const SampleLayout& layout, const Dictionary& tables) {
  int links = 0;
  row.ForEachField([&](const protobuf::Field& field) {
    if (field.number == layout.link)
      links += field.type == protobuf::kVarint &&
                       (field.value == 0 || field.value < tables.SizeOf(dictionary::kLinks))
                   ? 1
                   : 2;
  });
  const size_t values = row.Numbers(layout.values).size();
  const size_t times = row.Fixed64s(sample::kTimes).size();
  return links <= 1 && values + times > 0 && (values == 0 || times == 0 || values == times) &&
         absl::c_all_of(row.Numbers(layout.attributes), [&](uint64_t index) {
           return index < tables.SizeOf(dictionary::kAttributes);
         });
}

}  // namespace

absl::StatusOr<SampleLayout> FindLayout(const Message& message, const Dictionary& tables) {
  bool current = true;
  bool old = true;
  std::array<bool, sample::kTimes> used{};  // By the number of the field.
  const auto check = [&](const Message& row) {
    current = current && FitsLayout(row, kCurrentLayout, tables);
    old = old && FitsLayout(row, kOldLayout, tables);
    row.ForEachField([&](const protobuf::Field& field) {
      used[field.number < used.size() ? field.number : 0] = true;
    });
  };
  message.ForEachChild(data::kResourceProfiles, [&](const Message& of_resource) {
    of_resource.ForEachChild(resource_profiles::kScopeProfiles, [&](const Message& of_scope) {
      of_scope.ForEachChild(scope_profiles::kProfiles, [&](const Message& one) {
        one.ForEachChild(profile::kSamples, check);
      });
    });
  });
  if (current && old && !used[old_sample::kAttributes]) {
    // By the old layout no sample would have attributes, so none would be about a thread.
    for (size_t index = 0; old && index < tables.SizeOf(dictionary::kAttributes); ++index)
      old = !absl::StartsWith(tables.AttributeAt(index).key, "thread.");
    old = old && (used[old_sample::kValues] || used[old_sample::kLink]);
  }
  if (current != old) return current ? kCurrentLayout : kOldLayout;
  return InputError(
      current ? "the samples fit both the layout of OTLP 1.9 and that of 1.10, whose weights "
                "differ; export them as JSON"
              : "invalid OTLP data: the samples fit the layout of no version from 1.8 to 1.11");
}

}  // namespace profconv::otlp
