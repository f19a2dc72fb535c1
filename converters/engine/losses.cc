#include "converters/engine/losses.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/model/meaning.h"

namespace profconv {
namespace {

constexpr size_t kMaxNamed = 8;

// The labels that say where a sample ran are not mentioned: nearly every input has them, and
// readers leave them out for a writer that does not need them.
void ReportOtherLabels(const Profile& profile, const Keeps& keeps, Diagnostics& diagnostics) {
  std::set<std::string> others;
  for (const StringId id : profile.data().label_sets().key()) {
    const absl::string_view key = profile.string(id);
    if (IsThreadLabel(key)) continue;
    if (others.size() < kMaxNamed && std::count(keeps.labels.begin(), keeps.labels.end(), key) == 0)
      others.insert(Quoted(key));
  }
  if (others.empty()) return;
  diagnostics.Report(Code::kNotExpressed,
                     absl::StrCat("left out the labels ", absl::StrJoin(others, ", ")));
}

void ReportTypeLosses(const Profile& profile, int type, const Format& format,
                      Diagnostics& diagnostics) {
  const Keeps& keeps = format.writer->keeps;
  const std::string name = Quoted(profile.type_name(type));
  if (const uint32_t decimals = profile.type(type).decimals(); decimals > 0 && !keeps.fractions) {
    diagnostics.Report(Code::kScaled, absl::StrCat("multiplied ", name, " by 10^", decimals,
                                                   ", since the format holds whole numbers"));
  }
  if (profile.type(type).accuracy() == ir::SampleType::INCLUSIVE && !keeps.accuracy) {
    diagnostics.Report(
        Code::kOverlap,
        absl::StrCat(
            format.name, " cannot say that the values of ", name,
            " include their callees; a viewer will add them up, and that sum is no total"));
  }
}

}  // namespace

absl::Status ReportLosses(const Profile& profile, const Format& format, Diagnostics& diagnostics) {
  const Keeps& keeps = format.writer->keeps;
  const int main_type = profile.default_type();
  if (keeps.negative_weights == Keeps::Negatives::kNone && profile.HasNegativeValues(main_type)) {
    return InputError(absl::StrCat(Quoted(profile.type_name(main_type)),
                                   " has negative weights, which ", format.name,
                                   " cannot hold; pprof and folded can"));
  }
  const bool all_types = keeps.types >= Keeps::Types::kAll ||
                         (keeps.types == Keeps::Types::kBothSides && profile.is_comparison());
  if (!all_types) ReportOtherTypes(profile, diagnostics);
  for (int type = 0; type < profile.type_count(); ++type) {
    if (all_types || type == main_type) ReportTypeLosses(profile, type, format, diagnostics);
  }
  if (!keeps.all_labels) ReportOtherLabels(profile, keeps, diagnostics);
  return absl::OkStatus();
}

void ReportOtherTypes(const Profile& profile, Diagnostics& diagnostics) {
  const int written = profile.default_type();
  std::vector<std::string> others;
  for (int type = 0; type < profile.type_count() && others.size() <= kMaxNamed; ++type) {
    if (type == written || profile.type_name(type) == kSamplesType) continue;
    others.push_back(others.size() < kMaxNamed ? Quoted(profile.type_name(type)) : "more");
  }
  if (others.empty()) return;
  diagnostics.Report(Code::kNotExpressed,
                     absl::StrCat("wrote ", Quoted(profile.type_name(written)), " and left out ",
                                  absl::StrJoin(others, ", "), "; --sample-type picks another"));
}

}  // namespace profconv
