#include "converters/commands/batch_plan.h"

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

// Only known extensions go: the ends of "callgrind.out.4711" and "web.example.org" tell files
// apart.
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

absl::Status ClashError(const InputFile& first, const InputFile& second, absl::string_view path) {
  return UsageError(absl::StrCat(Printable(first.path), " and ", Printable(second.path),
                                 " both need the name ", Printable(path), "; nothing was written"));
}

absl::Status CheckNamesDiffer(absl::Span<const InputFile> inputs,
                              const std::vector<std::string>& outputs) {
  absl::flat_hash_map<absl::string_view, size_t> owners;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].empty()) continue;
    const auto [owner, added] = owners.try_emplace(outputs[i], i);
    if (!added) return ClashError(inputs[owner->second], inputs[i], outputs[i]);
  }
  // One's file may also be another's folder.
  for (size_t i = 0; i < outputs.size(); ++i) {
    const absl::string_view path = outputs[i];
    for (size_t end = path.find('/', 1); end != path.npos; end = path.find('/', end + 1)) {
      if (const auto owner = owners.find(path.substr(0, end)); owner != owners.end())
        return ClashError(inputs[owner->second], inputs[i], owner->first);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckInputsSurvive(absl::Span<const InputFile> inputs,
                                const std::vector<std::string>& outputs,
                                const std::string& report) {
  absl::flat_hash_map<FileFacts::Identity, const InputFile*> owners;
  for (const InputFile& input : inputs) {
    if (input.facts.is_regular) owners.emplace(input.facts.identity, &input);
  }
  const auto check = [&](const std::string& output) {
    const auto owner = owners.find(Examine(output).identity);
    if (owner == owners.end()) return absl::OkStatus();
    return UsageError(absl::StrCat("the output ", Printable(output), " would replace the input ",
                                   Printable(owner->second->path), "; nothing was written"));
  };
  for (const std::string& output : outputs) {
    if (!report.empty() && output == report)
      return UsageError(absl::StrCat("the report would replace the output ", Printable(output)));
    RETURN_IF_ERROR(check(output));
  }
  return report == "-" ? absl::OkStatus() : check(report);
}

}  // namespace

absl::StatusOr<std::vector<std::string>> PlanOutputs(absl::Span<const InputFile> inputs,
                                                     const std::string& folder,
                                                     const std::string& report,
                                                     const OutputFormat& output_format,
                                                     const FormatTable& formats) {
  const std::string extension = ExtensionOf(output_format);
  std::vector<std::string> outputs;
  for (const InputFile& input : inputs) {
    if (input.path == "-")
      return UsageError("--out-dir needs files or folders; standard input has no name");
    outputs.push_back(input.status.ok()
                          ? JoinPaths(folder, absl::StrCat(StemOf(input.place, formats), extension))
                          : "");
  }
  RETURN_IF_ERROR(CheckNamesDiffer(inputs, outputs));
  RETURN_IF_ERROR(CheckInputsSurvive(inputs, outputs, report));
  return outputs;
}

}  // namespace profconv
