#include "converters/base/diagnostics.h"

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"

namespace profconv {
namespace {

constexpr std::array<absl::string_view, static_cast<size_t>(kLastCode) + 1> kCodeNames = {
    "other-text",     "repaired",       "hidden-weight",   "scaled",
    "not-expressed",  "merged-types",   "repeated-input",  "left-out",
    "other-sections", "lost-samples",   "not-counted",     "estimated",
    "overlap",        "sum-mismatch",   "rounded",         "clipped-name",
    "changed-name",   "viewer",         "skipped-input",   "guessed-format",
    "unlike-weights", "unknown-unit",   "missing-symbols", "unverified-symbols",
    "broken-stacks",  "damaged-record", "skipped-lines",   "guessed-structure"};

// Further messages of one code are counted with the last, which keeps the list short.
constexpr int kMaxGroupsOfOneCode = 8;

}  // namespace

absl::string_view NameOf(Code code) { return kCodeNames[static_cast<size_t>(code)]; }

Severity SeverityOf(Code code) {
  if (code >= Code::kDamagedRecord) return Severity::kDamage;
  return code >= Code::kOtherSections ? Severity::kWarning : Severity::kNote;
}

std::string Diagnostic::Describe() const {
  std::string text = message;
  if (count > 1) absl::StrAppend(&text, " (", count, " times)");
  if (!example.empty()) absl::StrAppend(&text, count > 1 ? ", first: " : ": ", example);
  return text;
}

void Diagnostics::Report(Code code, absl::string_view message, int64_t line,
                         absl::string_view example, int64_t count) {
  if (count <= 0) return;
  Diagnostic& group = GroupFor(code, message);
  if (group.count == 0) {
    group.line = line;
    if (!example.empty()) group.example = Quoted(absl::StripAsciiWhitespace(example));
  }
  group.count += count;
}

void Diagnostics::Append(const Diagnostics& other) {
  for (const Diagnostic& next : other.all_) {
    Diagnostic& group = GroupFor(next.code, next.message);
    if (group.count == 0) {
      group = next;
    } else {
      group.count += next.count;
    }
  }
}

int64_t Diagnostics::Count(Code code) const {
  int64_t count = 0;
  for (const Diagnostic& group : all_) count += group.code == code ? group.count : 0;
  return count;
}

const Diagnostic* Diagnostics::FirstDamage() const {
  for (const Diagnostic& group : all_) {
    if (SeverityOf(group.code) == Severity::kDamage) return &group;
  }
  return nullptr;
}

Diagnostic& Diagnostics::GroupFor(Code code, absl::string_view message) {
  int groups = 0;
  for (Diagnostic& group : all_) {
    if (group.code != code) continue;
    if (group.message == message || ++groups == kMaxGroupsOfOneCode) return group;
  }
  return all_.emplace_back(Diagnostic{.code = code, .message = std::string(message)});
}

}  // namespace profconv
