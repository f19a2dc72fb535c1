#include "converters/plugin/writer.h"

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"

namespace profconv {

absl::Status AllZeroError(const Profile& profile) {
  return NoSamplesError(
      0, absl::StrCat("nothing to write: every value of ",
                      Quoted(profile.type_name(profile.default_type())), " is zero"));
}

}  // namespace profconv
