#include "converters/base/status.h"

#include <cerrno>
#include <string>
#include <system_error>

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"

namespace profconv {
namespace {

constexpr absl::string_view kLinePayload = "profconv/line";

absl::Status WithLine(absl::Status status, int64_t line) {
  if (line > 0) status.SetPayload(kLinePayload, absl::Cord(absl::StrCat(line)));
  return status;
}

}  // namespace

absl::Status InputError(absl::string_view cause) { return absl::DataLossError(cause); }

absl::Status InputError(int64_t line, absl::string_view cause) {
  return WithLine(InputError(cause), line);
}

absl::Status NoSamplesError(int64_t line, absl::string_view cause) {
  return WithLine(absl::NotFoundError(cause), line);
}

bool IsNoSamples(const absl::Status& status) { return absl::IsNotFound(status); }

absl::Status UsageError(absl::string_view cause) { return absl::InvalidArgumentError(cause); }

bool IsUsageError(const absl::Status& status) { return absl::IsInvalidArgument(status); }

absl::Status SystemError(absl::string_view action, int error_number) {
  return {error_number == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kUnavailable,
          absl::StrCat("cannot ", action, ": ", std::generic_category().message(error_number))};
}

absl::Status InFile(absl::string_view file, const absl::Status& status) {
  if (status.ok()) return status;
  std::string place = Printable(file);
  if (const auto line = status.GetPayload(kLinePayload)) {
    absl::StrAppend(&place, ":", std::string(*line));
  }
  return {status.code(), absl::StrCat(place, ": ", status.message())};
}

}  // namespace profconv
