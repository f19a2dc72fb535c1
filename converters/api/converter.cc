#include "profconv/converter.h"

#include <istream>
#include <sstream>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/api/bridge.h"
#include "converters/api/streams.h"
#include "converters/base/status.h"
#include "converters/engine/read.h"
#include "converters/engine/write.h"
#include "converters/plugin/format_table.h"
#include "converters/transforms/select.h"

namespace profconv::v1 {
namespace {

absl::string_view View(std::string_view text) { return {text.data(), text.size()}; }

absl::StatusOr<profconv::Profile> ReadWith(const Format& format, Input& input) {
  SourceBuffer buffer(input);
  std::istream in(&buffer);
  try {
    const Profile profile = format.read(in);
    buffer.Drain();
    RETURN_IF_ERROR(buffer.status());
    return ProfileAccess::Unwrap(profile);
  } catch (...) {
    // What the reader objects to may be only the effect.
    RETURN_IF_ERROR(buffer.status());
    throw;
  }
}

absl::Status WriteWith(const Format& format, const profconv::Profile& profile, Output& out) {
  std::ostringstream bytes;
  format.write(ProfileAccess::Wrap(profile), bytes);
  if (bytes.fail()) return absl::UnavailableError("the format's writer left its stream failed");
  out.Write(View(bytes.view()));
  return absl::OkStatus();
}

profconv::Format Adapt(const std::shared_ptr<const Format>& format) {
  profconv::Format adapted{.name = format->name, .writer = {.needs = Detail::All()}};
  if (format->read) {
    adapted.file_reader.read = [format](Input& input, const ReadContext& /*context*/) {
      return ReadWith(*format, input);
    };
  }
  if (format->read && format->detect) {
    adapted.file_reader.detect = [format](absl::string_view head) {
      return format->detect({head.data(), head.size()}) ? Match::kCertain : Match::kNo;
    };
  }
  if (format->write) {
    adapted.writer.write = [format](const profconv::Profile& profile,
                                    const WriteContext& /*context*/,
                                    Output& out) { return WriteWith(*format, profile, out); };
  }
  return adapted;
}

void Tell(const Diagnostics& diagnostics, const Options& options) {
  if (!options.on_diagnostic) return;
  for (const profconv::Diagnostic& found : diagnostics.all()) {
    options.on_diagnostic({.code = std::string(NameOf(found.code)),
                           .message = found.Describe(),
                           .warning = SeverityOf(found.code) != Severity::kNote,
                           .count = found.count,
                           .line = found.line});
  }
}

profconv::Profile ReadSource(const FormatTable& table, std::unique_ptr<Source> source,
                             Detail detail, const Options& options) {
  if (options.section < 0 || options.threads < 0) throw Error("section or threads is negative");
  ReadOptions read;
  read.formats = &table;
  read.format = options.from;
  read.section = options.section;
  read.detail = detail;
  read.blocks.threads = options.threads;
  absl::StatusOr<ReadResult> reading = ReadProfile(std::move(source), read);
  ThrowIfError(InFile("input", reading.status()));
  const profconv::Diagnostic* damage = reading->diagnostics.FirstDamage();
  if (options.strict && damage != nullptr) {
    const std::string cause = absl::StrCat(damage->Describe(), " [", NameOf(damage->code), "]");
    ThrowIfError(InFile("input", InputError(damage->line, cause)));
  }
  if (!options.sample_type.empty()) ThrowIfError(SelectType(options.sample_type, reading->profile));
  Tell(reading->diagnostics, options);
  return std::move(reading->profile);
}

// Unlike the command line, this does not compress unless the name says so.
OutputFormat EncodingOf(const FormatTable& table, std::string_view to) {
  return {.format = ValueOrThrow(table.FindWriter(View(to))),
          .compression = to.ends_with(".gz")    ? Compression::kGzip
                         : to.ends_with(".zst") ? Compression::kZstd
                                                : Compression::kNone};
}

void WriteSink(profconv::Profile profile, const OutputFormat& encoding, std::unique_ptr<Sink> sink,
               const Options& options) {
  Diagnostics diagnostics;
  ThrowIfError(InFile(
      "output", WriteProfile(profile, encoding, {.diagnostics = diagnostics}, std::move(sink))));
  Tell(diagnostics, options);
}

void ConvertSource(const FormatTable& table, std::unique_ptr<Source> source,
                   std::unique_ptr<Sink> sink, std::string_view to, const Options& options) {
  const OutputFormat encoding = EncodingOf(table, to);
  WriteSink(ReadSource(table, std::move(source), encoding.format->writer.needs, options), encoding,
            std::move(sink), options);
}

}  // namespace

struct Converter::Formats {
  std::vector<profconv::Format> own;
  FormatTable table = FormatTable::BuiltIn();
};

Converter::Converter() : formats_(std::make_shared<Formats>()) {}

void Converter::Register(Format format) {
  if (!format.read && !format.write) throw Error("a format needs a reader or a writer");
  if (format.name.find('.') != std::string::npos) throw Error("a format's name cannot hold a dot");
  auto formats = std::make_shared<Formats>(Formats{formats_->own, {}});
  formats->own.push_back(Adapt(std::make_shared<const Format>(std::move(format))));
  // They come first, so that a format that a later release adds cannot take their names or inputs.
  for (const profconv::Format& own : formats->own) ThrowIfError(formats->table.Add(own));
  for (profconv::Format built_in : FormatTable::BuiltIn().formats()) {
    built_in.extensions.clear();
    formats->table.Add(std::move(built_in)).IgnoreError();
  }
  formats_ = std::move(formats);
}

Profile Converter::Read(std::istream& in, const Options& options) const {
  return ProfileAccess::Wrap(ReadSource(formats_->table, StreamSource(in), Detail::All(), options));
}

Profile Converter::Read(std::string_view bytes, const Options& options) const {
  return ProfileAccess::Wrap(
      ReadSource(formats_->table, MemorySource(View(bytes)), Detail::All(), options));
}

void Converter::Write(const Profile& profile, std::ostream& out, std::string_view to,
                      const Options& options) const {
  WriteSink(ProfileAccess::Unwrap(profile), EncodingOf(formats_->table, to), StreamSink(out),
            options);
}

std::string Converter::Write(const Profile& profile, std::string_view to,
                             const Options& options) const {
  std::string bytes;
  WriteSink(ProfileAccess::Unwrap(profile), EncodingOf(formats_->table, to), StringSink(bytes),
            options);
  return bytes;
}

void Converter::Convert(std::istream& in, std::ostream& out, std::string_view to,
                        const Options& options) const {
  ConvertSource(formats_->table, StreamSource(in), StreamSink(out), to, options);
}

std::string Converter::Convert(std::string_view bytes, std::string_view to,
                               const Options& options) const {
  std::string converted;
  ConvertSource(formats_->table, MemorySource(View(bytes)), StringSink(converted), to, options);
  return converted;
}

}  // namespace profconv::v1
