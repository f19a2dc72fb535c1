#include "converters/transforms/select.h"

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/model/samples.h"

namespace profconv {

absl::Status SelectType(absl::string_view name, Profile& profile) {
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
  KeepTypes(found, profile);
  return absl::OkStatus();
}

}  // namespace profconv
