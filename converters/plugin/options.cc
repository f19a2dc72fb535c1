#include "converters/plugin/options.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/text/numbers.h"

namespace profconv {

absl::Status FormatOption::Check(absl::string_view value) const {
  const auto refuse_unless = [&](bool valid, absl::string_view wanted) {
    if (valid) return absl::OkStatus();
    return UsageError(absl::StrCat("--", name, " takes ", wanted, ", not ", Quoted(value)));
  };
  double percent = 0;
  switch (kind) {
    case Kind::kSwitch:
      return refuse_unless(value == "true" || value == "false", "true or false");
    case Kind::kChoice:
      return refuse_unless(std::count(choices.begin(), choices.end(), value) > 0, Placeholder());
    case Kind::kCount:
      return refuse_unless(ParseCount(value).has_value(), "a whole number");
    case Kind::kPercent:
      return refuse_unless(absl::SimpleAtod(value, &percent) && percent >= 0 && percent <= 100,
                           "a number from 0 to 100");
    case Kind::kText:
      break;
  }
  return absl::OkStatus();
}

std::string FormatOption::Placeholder() const {
  if (kind == Kind::kCount) return "N";
  return kind == Kind::kPercent ? "PERCENT" : absl::StrJoin(choices, "|");
}

absl::string_view OptionValues::Text(absl::string_view name) const {
  const auto found = given.find(std::string(name));
  return found != given.end() ? found->second : absl::string_view();
}

int64_t OptionValues::Count(absl::string_view name, int64_t otherwise) const {
  return ParseCount(Text(name)).value_or(otherwise);
}

double OptionValues::Percent(absl::string_view name) const {
  double percent = 0;
  return absl::SimpleAtod(Text(name), &percent) ? percent : 0;
}

}  // namespace profconv
