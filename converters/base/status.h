// Fatal faults are absl::Status. A reader attaches the line number to the status, and the code that
// knows the file's name puts the name and the line in front of the cause.

#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace profconv {

// A fault in the content of an input.
absl::Status InputError(absl::string_view cause);
absl::Status InputError(int64_t line, absl::string_view cause);

// A well-formed input, or section of one, that holds no sample.
absl::Status NoSamplesError(int64_t line, absl::string_view cause);
bool IsNoSamples(const absl::Status& status);

// A request that is wrong whatever the input holds. The program exits with 2.
absl::Status UsageError(absl::string_view cause);
bool IsUsageError(const absl::Status& status);

// A failed system call: "cannot open: No such file or directory".
absl::Status SystemError(absl::string_view action, int error_number);

// Turns the message into "file:line: cause". Success stays success.
absl::Status InFile(absl::string_view file, const absl::Status& status);

}  // namespace profconv

#define PROFCONV_CONCAT_INNER(a, b) a##b
#define PROFCONV_CONCAT(a, b) PROFCONV_CONCAT_INNER(a, b)

#define RETURN_IF_ERROR(expression)                                         \
  do {                                                                      \
    if (absl::Status failure = (expression); !failure.ok()) return failure; \
  } while (false)

// NOLINTBEGIN(bugprone-macro-parentheses): the target may be a declaration.
#define ASSIGN_OR_RETURN(target, expression) \
  PROFCONV_ASSIGN_OR_RETURN(PROFCONV_CONCAT(result_, __LINE__), target, expression)
#define PROFCONV_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                                 \
  if (!result.ok()) return result.status();                   \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
