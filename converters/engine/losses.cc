#include "converters/engine/losses.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"

namespace profconv {
namespace {

constexpr size_t kMaxNamed = 8;

}  // namespace

void ReportOtherTypes(const Profile& profile, Diagnostics& diagnostics) {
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

void ReportOtherLabels(const Profile& profile, absl::Span<const absl::string_view> kept,
                       Diagnostics& diagnostics) {
  std::set<std::string> others;
  for (const StringId id : profile.data().label_sets().key()) {
    const absl::string_view key = profile.string(id);
    if (others.size() < kMaxNamed && std::find(kept.begin(), kept.end(), key) == kept.end())
      others.insert(Quoted(key));
  }
  if (others.empty()) return;
  diagnostics.Report(Code::kNotExpressed,
                     absl::StrCat("left out the labels ", absl::StrJoin(others, ", ")));
}

void ReportScaled(const Profile& profile, int type, Diagnostics& diagnostics) {
  const uint32_t decimals = profile.type(type).decimals();
  if (decimals == 0) return;
  diagnostics.Report(Code::kScaled,
                     absl::StrCat("multiplied ", Quoted(profile.type_name(type)), " by 10^",
                                  decimals, ", since the format holds whole numbers"));
}

absl::Status RefuseNegative(const Profile& profile, int type, absl::string_view format) {
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    if (profile.value(sample, type) >= 0) continue;
    return InputError(absl::StrCat(Quoted(profile.type_name(type)), " has negative weights, which ",
                                   format, " cannot hold; pprof and folded can"));
  }
  return absl::OkStatus();
}

absl::Status AllZeroError(const Profile& profile) {
  return NoSamplesError(
      0, absl::StrCat("nothing to write: every value of ",
                      Quoted(profile.type_name(profile.default_type())), " is zero"));
}

}  // namespace profconv
