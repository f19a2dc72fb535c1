#include "converters/commands/batch_plan.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/escape.h"
#include "converters/base/path.h"
#include "converters/base/status.h"

namespace profconv {
namespace {

absl::string_view LessCompression(absl::string_view name) {
  return absl::EndsWith(name, ".gz") ? absl::StripSuffix(name, ".gz")
                                     : absl::StripSuffix(name, ".zst");
}

bool IsOneOf(absl::string_view extension, const std::vector<std::string>& extensions) {
  return std::any_of(extensions.begin(), extensions.end(), [&](const std::string& other) {
    return absl::EqualsIgnoreCase(LessCompression(other), extension);
  });
}

// Only known extensions are removed, since the ends of "callgrind.out.4711" and "web.example.org"
// tell files apart.
absl::string_view StemOf(absl::string_view place, const FormatTable& formats) {
  place = LessCompression(place);
  const absl::string_view name = BaseName(place);
  const size_t dot = name.rfind('.');
  if (dot == name.npos || dot == 0) return place;
  const absl::string_view extension = name.substr(dot);
  // These say nothing of the format.
  bool known = IsOneOf(extension, {".txt", ".log", ".out", ".prof"});
  for (const Format& format : formats.formats())
    known |=
        IsOneOf(extension, format.input_extensions) || IsOneOf(extension, format.output_extensions);
  return known ? place.substr(0, place.size() - extension.size()) : place;
}

std::string ExtensionOf(const OutputFormat& output_format) {
  const Format& format = *output_format.format;
  const std::string usual =
      format.output_extensions.empty() ? ".txt" : format.output_extensions.front();
  const absl::string_view suffix = output_format.compression == Compression::kGzip   ? ".gz"
                                   : output_format.compression == Compression::kZstd ? ".zst"
                                                                                     : "";
  return absl::StrCat(LessCompression(usual), suffix);
}

absl::Status ClashError(const PlannedFile& first, const PlannedFile& second) {
  return UsageError(absl::StrCat(Printable(first.input.path), " and ", Printable(second.input.path),
                                 " both need the name ", Printable(first.output()),
                                 "; nothing was written"));
}

absl::Status CheckNamesDiffer(const std::vector<PlannedFile>& plan) {
  absl::flat_hash_map<std::string, const PlannedFile*> owners;
  for (const PlannedFile& file : plan) {
    if (!file.input.status.ok()) continue;
    const auto [owner, added] = owners.try_emplace(file.output(), &file);
    if (!added) return ClashError(*owner->second, file);
  }
  // One input's output may also have the name of another's folder.
  for (const PlannedFile& file : plan) {
    const absl::string_view path = file.stem;
    for (size_t end = path.find('/', 1); end != path.npos; end = path.find('/', end + 1)) {
      if (const auto owner = owners.find(path.substr(0, end)); owner != owners.end())
        return ClashError(*owner->second, file);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckInputsSurvive(const std::vector<PlannedFile>& plan, const std::string& report) {
  absl::flat_hash_map<FileFacts::Identity, const InputFile*> owners;
  for (const PlannedFile& file : plan) {
    if (file.input.facts.is_regular) owners.emplace(file.input.facts.identity, &file.input);
  }
  const auto check = [&](const std::string& output) {
    const auto owner = owners.find(Examine(output).identity);
    if (owner == owners.end()) return absl::OkStatus();
    return UsageError(absl::StrCat("the output ", Printable(output), " would replace the input ",
                                   Printable(owner->second->path), "; nothing was written"));
  };
  for (const PlannedFile& file : plan) {
    if (!file.input.status.ok()) continue;
    if (file.output() == report)
      return UsageError(absl::StrCat("the report would replace the output ", Printable(report)));
    RETURN_IF_ERROR(check(file.output()));
  }
  return report == "-" ? absl::OkStatus() : check(report);
}

}  // namespace

std::string PlannedFile::OutputOfSection(size_t number, const Format& format) const {
  return absl::StrCat(stem, "-", number, "-", format.name, extension);
}

absl::StatusOr<std::vector<PlannedFile>> PlanBatch(std::vector<InputFile> inputs,
                                                   const BatchOptions& batch,
                                                   const OutputFormat& output_format,
                                                   const ReadOptions& read) {
  const std::string extension = ExtensionOf(output_format);
  std::vector<PlannedFile> plan;
  for (InputFile& input : inputs) {
    if (input.path == "-")
      return UsageError("--out-dir needs files or folders; standard input has no name");
    std::string stem = JoinPaths(batch.folder, std::string(StemOf(input.place, *read.formats)));
    plan.push_back({std::move(input), std::move(stem), extension});
  }
  RETURN_IF_ERROR(CheckInputsSurvive(plan, batch.report));
  RETURN_IF_ERROR(CheckNamesDiffer(plan));
  return plan;
}

}  // namespace profconv
