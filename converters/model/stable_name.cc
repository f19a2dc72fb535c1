#include <re2/re2.h>

#include <string>

#include "absl/strings/match.h"
#include "converters/model/function_key.h"

namespace profconv {

std::string StableName(absl::string_view name) {
  // The text of a group stays.
  static const RE2* const changing =
      new RE2(R"((\$\$Lambda)(?:\$\d+)?(?:[+/.]0x[0-9a-f]+)?(?:[/.]\d+)?)"
              R"(|(LambdaForm\$\w+)(?:[+/.]0x[0-9a-f]+)?(?:[/.]\d+)?)"
              R"(|(::h|17h)[0-9a-f]{16})"
              R"(|(\.js|\.mjs|\.cjs|\.ts|\.py|\.rb):\d+(?::\d+)?)"
              R"(|\.(?:constprop|isra|part|cold|lto_priv|llvm|__uniq)\.\d+|\.cold$)"
              R"(| \[clone [^\]]*\])",
              RE2::Latin1);
  std::string stable(name);
  if (name.find_first_of("0123456789") != name.npos || absl::StrContains(name, ".cold"))
    RE2::GlobalReplace(&stable, *changing, R"(\1\2\3\4)");
  return stable;
}

}  // namespace profconv
