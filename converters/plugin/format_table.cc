#include "converters/plugin/format_table.h"

#include <algorithm>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"

namespace profconv {

namespace {

std::optional<Compression> TakeCompressionSuffix(absl::string_view& name) {
  if (absl::ConsumeSuffix(&name, ".gz")) return Compression::kGzip;
  if (absl::ConsumeSuffix(&name, ".zst")) return Compression::kZstd;
  return std::nullopt;
}

absl::Status NoSuchFormat(const FormatTable& table, absl::string_view name, absl::string_view verb,
                          bool (Format::*able)() const) {
  std::string choices;
  for (const Format& format : table.formats()) {
    if ((format.*able)()) absl::StrAppend(&choices, choices.empty() ? "" : ", ", format.name);
  }
  return UsageError(
      absl::StrCat("cannot ", verb, " the format ", Quoted(name), "; choose from ", choices));
}

}  // namespace

bool Format::HasInputExtension(absl::string_view path) const {
  TakeCompressionSuffix(path);
  return std::any_of(
      input_extensions.begin(), input_extensions.end(),
      [&](const std::string& extension) { return absl::EndsWithIgnoreCase(path, extension); });
}

absl::Status FormatTable::Add(Format format) {
  if (format.name.empty() || Find(format.name) != nullptr) {
    return UsageError(absl::StrCat("the format name ", Quoted(format.name), " is empty or taken"));
  }
  for (const std::string& extension : format.output_extensions) {
    if (FindByExtension(extension) != nullptr)
      return UsageError(absl::StrCat("the extension ", Quoted(extension), " is taken"));
  }
  formats_.push_back(std::move(format));
  return absl::OkStatus();
}

absl::StatusOr<const Format*> FormatTable::FindReader(absl::string_view name) const {
  const Format* format = Find(name);
  if (format != nullptr && format->can_read()) return format;
  return NoSuchFormat(*this, name, "read", &Format::can_read);
}

absl::StatusOr<const Format*> FormatTable::FindWriter(absl::string_view name) const {
  const Format* format = Find(name);
  if (format != nullptr && format->can_write()) return format;
  return NoSuchFormat(*this, name, "write", &Format::can_write);
}

absl::StatusOr<OutputFormat> FormatTable::ChooseOutput(
    absl::string_view path, absl::string_view name, std::optional<Compression> compression) const {
  absl::string_view stem = path;
  const std::optional<Compression> by_path = TakeCompressionSuffix(stem);
  const std::optional<Compression> by_name = TakeCompressionSuffix(name);
  const Format* by_extension = FindByExtension(stem);
  OutputFormat output{by_extension};
  if (!name.empty() || path == "-") {
    ASSIGN_OR_RETURN(output.format, FindWriter(name.empty() ? "folded" : name));
  } else if (by_extension == nullptr) {
    return UsageError(absl::StrCat("the name ", Quoted(path),
                                   " does not say which format to write; ",
                                   "use --to, or an extension that `profconv formats` lists"));
  }
  // pprof's usual extension, .pb.gz, makes gzip its default: out.pprof is gzipped. A path with the
  // usual extension less its .gz, as out.pb, is plain.
  std::optional<Compression> usual;
  if (!output.format->output_extensions.empty()) {
    absl::string_view extension = output.format->output_extensions.front();
    usual = TakeCompressionSuffix(extension);
    if (absl::EndsWith(path, extension)) usual.reset();
  }
  output.compression =
      compression.value_or(by_name.value_or(by_path.value_or(usual.value_or(Compression::kNone))));
  return output;
}

std::vector<const FormatOption*> FormatTable::Options() const {
  std::vector<const FormatOption*> options;
  for (const Format& format : formats_) {
    for (const FormatOption& option : format.options) {
      const auto same = [&](const FormatOption* known) { return known->name == option.name; };
      if (std::none_of(options.begin(), options.end(), same)) options.push_back(&option);
    }
  }
  return options;
}

absl::Status FormatTable::CheckOptions(const OptionValues& values) const {
  for (const auto& given : values.given) {
    const std::vector<const FormatOption*> options = Options();
    const auto option =
        std::find_if(options.begin(), options.end(),
                     [&](const FormatOption* known) { return known->name == given.first; });
    if (option == options.end())
      return UsageError(absl::StrCat("no format has the option ", Quoted(given.first)));
    RETURN_IF_ERROR((*option)->Check(given.second));
  }
  return absl::OkStatus();
}

const Format* FormatTable::Find(absl::string_view name) const {
  TakeCompressionSuffix(name);
  for (const Format& format : formats_) {
    if (format.name == name || (!name.empty() && format.alias == name)) return &format;
  }
  return nullptr;
}

const Format* FormatTable::FindByExtension(absl::string_view path) const {
  for (const Format& format : formats_) {
    for (absl::string_view extension : format.output_extensions) {
      TakeCompressionSuffix(extension);
      if (format.can_write() && absl::EndsWithIgnoreCase(path, extension)) return &format;
    }
  }
  return nullptr;
}

}  // namespace profconv
