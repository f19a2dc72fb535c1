#include "converters/formats/pprof_legacy/threads.h"

#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/text/words.h"

namespace profconv::pprof_legacy {
namespace {

constexpr absl::string_view kNameOpens = " (name: ";
constexpr absl::string_view kNameCloses = ") stack: ---";

LabelSetId LabelsOfThread(absl::string_view line, ProfileBuilder& builder) {
  line = absl::StripSuffix(line.substr(line.find(kNameOpens) + kNameOpens.size()), kNameCloses);
  const size_t slash = line.rfind('/');
  return builder.InternTextLabels(
      {{kCommLabel, line.substr(0, slash)}, {kTidLabel, line.substr(slash + 1)}});
}

}  // namespace

bool StartsThread(absl::string_view line) {
  return absl::StartsWith(TrimLeft(line), "--- Thread ") && absl::StrContains(line, kNameOpens) &&
         absl::EndsWith(line, kNameCloses);
}

absl::Status ReadThread(LineReader& lines, std::vector<uint64_t>& stack,
                        symbols::AddressProfile& profile) {
  const LabelSetId labels = LabelsOfThread(lines.Text(), profile.builder());
  lines.Advance();
  if (absl::StrContains(lines.Text(), "same as previous thread")) {
    lines.Advance();
    return profile.Add(stack, symbols::Returns::kAllButLeaf, {1}, labels);
  }
  stack.clear();
  std::vector<std::pair<uint64_t, std::string>> names;
  for (bool of_creator = false; !lines.Text().empty(); lines.Advance()) {
    absl::string_view line = absl::StripPrefix(TrimLeft(lines.Text()), "PC:");
    of_creator |= absl::ConsumePrefix(&line, "creator:");
    const size_t colon = line.find(": ");
    const auto addresses = symbols::ParseAddresses(line.substr(0, colon));
    if (!addresses.has_value()) break;
    if (of_creator) continue;
    stack.insert(stack.end(), addresses->begin(), addresses->end());
    if (colon != line.npos && addresses->size() == 1)
      names.emplace_back(stack.back() - (stack.size() > 1 ? 1 : 0), Trim(line.substr(colon + 1)));
  }
  absl::Status status = profile.Add(stack, symbols::Returns::kAllButLeaf, {1}, labels);
  for (const auto& [address, name] : names)
    profile.Name(address, {.name = name, .address = address});
  return status;
}

}  // namespace profconv::pprof_legacy
