#include "converters/transforms/select.h"

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/model/units.h"

namespace profconv {
namespace {

// Once the user has said what a type is, its name and its unit decide what it may be added to.
void ForgetMeaning(ir::SampleType& type, int64_t interval) {
  type.set_measure(ir::SampleType::UNKNOWN);
  if (type.role() == ir::SampleType::SAMPLE_COUNT) type.set_role(ir::SampleType::WEIGHT);
  type.set_interval(interval);
}

void WarnIfUnknown(absl::string_view unit, Diagnostics& diagnostics) {
  const UnitSize size = SizeOfUnit(unit);
  if (size.is_time() || size.is_memory() || size.is_count()) return;
  diagnostics.Report(Code::kUnknownUnit,
                     absl::StrCat(Quoted(unit), " is no unit of time or memory, such as ",
                                  "nanoseconds or bytes, so viewers will show plain numbers"));
}

}  // namespace

absl::StatusOr<int> FindNamedType(absl::string_view name, const Profile& profile) {
  constexpr int kTypesNamed = 16;
  std::vector<int> found;
  std::string choices;
  for (int type = 0; type < profile.type_count(); ++type) {
    if (absl::StartsWith(profile.type_name(type), absl::StrCat(name, ":"))) found.push_back(type);
    if (type < kTypesNamed)
      absl::StrAppend(&choices, type > 0 ? ", " : "", Quoted(profile.type_name(type)));
  }
  if (const int exact = profile.FindType(name); exact >= 0) found = {exact};
  if (found.size() != 1) {
    return InputError(
        absl::StrCat("there is no sample type ", Quoted(name), "; the profile has ", choices));
  }
  return found[0];
}

absl::Status NameType(absl::string_view name, absl::string_view unit, Profile& profile,
                      Diagnostics& diagnostics) {
  const int chosen = profile.default_type();
  for (int type = 0; !unit.empty() && type < profile.type_count(); ++type) {
    const absl::string_view stated = profile.type_unit(type);
    if ((type != chosen && !profile.is_comparison()) || stated == unit) continue;
    if (stated == "count" || stated.empty()) {
      profile.mutable_type(type).set_unit(profile.AddString(unit));
      if (!SizeOfUnit(unit).is_count()) ForgetMeaning(profile.mutable_type(type), /*interval=*/0);
      if (type == chosen) WarnIfUnknown(unit, diagnostics);
    } else {
      diagnostics.Report(Code::kNotExpressed, absl::StrCat("kept the unit ", Quoted(stated),
                                                           ", which the input states"));
    }
  }
  if (name.empty() || name == profile.type_name(chosen)) return absl::OkStatus();
  if (profile.is_comparison())
    return InputError("the two sides of a comparison keep their names; --sample-type picks one");
  if (profile.FindType(name) >= 0) {
    return InputError(absl::StrCat("another sample type is called ", Quoted(name),
                                   " already; --sample-type picks one"));
  }
  ir::SampleType& type = profile.mutable_type(chosen);
  type.set_name(profile.AddString(name));
  ForgetMeaning(type, type.role() == ir::SampleType::SAMPLE_COUNT ? 1 : type.interval());
  profile.SetDefaultType(chosen);
  return absl::OkStatus();
}

}  // namespace profconv
