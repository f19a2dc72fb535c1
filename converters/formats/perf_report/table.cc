#include "converters/formats/perf_report/table.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/model/profile.h"
#include "converters/text/numbers.h"

namespace profconv::perf_report {

Names::Names() {
  names_.emplace_back();
  Intern(kNotShown);
  ids_["[...]"] = kHidden;
}

NameId Names::Intern(absl::string_view printed) {
  const bool inlined = absl::ConsumeSuffix(&printed, " (inlined)");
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
  auto known = ids_.find(printed);
  if (known == ids_.end()) {
    name.text = std::string(printed);
    const NameId id = names_.size();
    known = ids_.emplace(names_.emplace_back(std::move(name)).text, id).first;
  }
  if (inlined && known->second != kHidden) names_[known->second].marks |= ir::INLINED;
  return known->second;
}

bool Names::Same(NameId row, NameId frame) const {
  if (row == frame) return true;
  const uint64_t a = names_[row].address;
  const uint64_t b = names_[frame].address;
  return a != 0 && b != 0 && ((a ^ b) & 0xfff) == 0;
}

std::vector<double> Remainders(const Tree& tree) {
  std::vector<double> remainders(tree.size());
  for (size_t i = 0; i < tree.size(); ++i) {
    remainders[i] = tree[i].value;
    if (i > 0) remainders[tree[i].parent] -= tree[i].value;
  }
  return remainders;
}

}  // namespace profconv::perf_report
