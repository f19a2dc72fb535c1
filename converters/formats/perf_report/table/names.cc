#include "converters/formats/perf_report/table/names.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/model/profile.h"
#include "converters/text/numbers.h"

namespace profconv::perf_report {

Names::Names() {
  names_.emplace_back();
  brief_.emplace_back();
  Intern(kNotShown);
  ids_[0]["[...]"] = ids_[1]["[...]"] = kHidden;
}

NameId Names::Intern(absl::string_view printed) {
  const bool inlined = absl::ConsumeSuffix(&printed, " (inlined)");
  auto& ids = ids_[inlined ? 1 : 0];
  if (const auto known = ids.find(printed); known != ids.end()) return known->second;
  // An address may be known in another spelling.
  Name name;
  if (absl::StartsWith(printed, "0x") || printed == "0000000000000000") {
    if (const std::optional<uint64_t> address = ParseAddress(printed)) {
      name = {.text = *address == 0 ? "0" : absl::StrCat("0x", absl::Hex(*address)),
              .marks = ir::UNRESOLVED,
              .address = *address};
      printed = name.text;
    }
  }
  if (printed.empty()) printed = kUnknown;

  if (const auto known = ids.find(printed); known != ids.end()) return known->second;
  name.text = std::string(printed);
  if (inlined) name.marks |= ir::INLINED;
  brief_.push_back({name.address, inlined});
  const NameId id = names_.size();
  ids.emplace(names_.emplace_back(std::move(name)).text, id);
  return id;
}

bool Names::Same(NameId row, NameId frame) const {
  if (row == frame) return true;
  // A function with an alias is marked as inlined in the trees, but not in its row.
  if (IsInlined(frame) && names_[row].text == names_[frame].text) return true;
  const uint64_t a = brief_[row].address;
  const uint64_t b = brief_[frame].address;
  return a != 0 && b != 0 && ((a ^ b) & kPageMask) == 0;
}

}  // namespace profconv::perf_report
