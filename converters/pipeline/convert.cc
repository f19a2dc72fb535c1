#include "converters/pipeline/convert.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/io/file_sink.h"
#include "converters/pipeline/write.h"
#include "converters/transforms/select.h"

namespace profconv {
namespace {

absl::Status CheckStrictly(const Diagnostics& diagnostics) {
  const Diagnostic* damage = diagnostics.FirstDamage();
  if (damage == nullptr) return absl::OkStatus();
  return InputError(damage->line, absl::StrCat(damage->Describe(), " [", NameOf(damage->code),
                                               ", with --strict]"));
}

absl::StatusOr<Reading> ReadAndTransform(std::unique_ptr<Source> source, const Writer& writer,
                                         const ConvertOptions& options) {
  ReadOptions read = options.read;
  read.detail = writer.needs;
  ASSIGN_OR_RETURN(Reading reading, ReadProfile(std::move(source), read));
  if (options.strict) RETURN_IF_ERROR(CheckStrictly(reading.diagnostics));
  if (!options.sample_type.empty())
    RETURN_IF_ERROR(SelectType(options.sample_type, reading.profile));
  return reading;
}

std::vector<Total> TotalsOf(const Profile& profile) {
  std::vector<Total> totals;
  const auto add = [&](int type) {
    totals.push_back({std::string(profile.type_name(type)), std::string(profile.type_unit(type)),
                      FormatValue(profile.Total(type), profile.type(type).decimals())});
  };
  for (int type = 0; type < profile.type_count(); ++type) {
    if (type != profile.default_type()) add(type);
  }
  add(profile.default_type());
  return totals;
}

}  // namespace

absl::StatusOr<Conversion> Convert(const std::string& input, const std::string& output,
                                   const ConvertOptions& options) {
  const FormatTable& formats = *options.read.formats;
  ASSIGN_OR_RETURN(const Encoding encoding,
                   formats.ChooseEncoding(output, options.to, options.compression));
  if (!options.read.format.empty())
    RETURN_IF_ERROR(formats.FindReader(options.read.format).status());
  if (IsSameFile(input, output))
    return InFile(OutputName(output), InputError("the output would replace the input"));
  absl::StatusOr<std::unique_ptr<Source>> source = OpenFileSource(input);
  RETURN_IF_ERROR(InFile(InputName(input), source.status()));
  // Before a long read, not after it.
  absl::StatusOr<std::unique_ptr<Sink>> sink = OpenFileSink(output);
  RETURN_IF_ERROR(InFile(OutputName(output), sink.status()));
  RETURN_IF_ERROR(CheckTerminal(encoding, **sink));

  absl::StatusOr<Reading> reading =
      ReadAndTransform(*std::move(source), encoding.format->writer, options);
  RETURN_IF_ERROR(InFile(InputName(input), reading.status()));
  const WriteContext context{.percent_limit = options.percent_limit,
                             .diagnostics = reading->diagnostics};
  RETURN_IF_ERROR(InFile(OutputName(output),
                         WriteProfile(reading->profile, encoding, context, *std::move(sink))));
  return Conversion{reading->format().name, encoding.format->name, TotalsOf(reading->profile),
                    std::move(reading->diagnostics)};
}

std::string InputName(const std::string& path) { return path == "-" ? "standard input" : path; }
std::string OutputName(const std::string& path) { return path == "-" ? "standard output" : path; }

}  // namespace profconv
