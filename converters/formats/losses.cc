#include "converters/formats/losses.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"

namespace profconv {

void ReportOtherTypes(const Profile& profile, Diagnostics& diagnostics) {
  constexpr size_t kMaxNamed = 8;
  const int written = profile.default_type();
  std::vector<std::string> others;
  for (int type = 0; type < profile.type_count() && others.size() <= kMaxNamed; ++type) {
    if (type == written || profile.type_name(type) == "samples") continue;
    others.push_back(others.size() < kMaxNamed ? Quoted(profile.type_name(type)) : "more");
  }
  if (others.empty()) return;
  diagnostics.Report(Code::kNotExpressed,
                     absl::StrCat("wrote ", Quoted(profile.type_name(written)), " and left out ",
                                  absl::StrJoin(others, ", "), "; --sample-type picks another"));
}

absl::Status AllZeroError(const Profile& profile) {
  return NoSamplesError(
      0, absl::StrCat("nothing to write: every value of ",
                      Quoted(profile.type_name(profile.default_type())), " is zero"));
}

}  // namespace profconv
