#include "profconv/converter.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/api/bridge.h"
#include "converters/api/options.h"
#include "converters/api/own_formats.h"
#include "converters/api/streams.h"
#include "converters/commands/convert.h"
#include "converters/commands/diff.h"

namespace profconv::v1 {
namespace {

InputFile InputOf(std::istream& in) {
  return {.path = "input", .open = [&in] { return StreamSource(in); }};
}

InputFile InputOf(std::string_view bytes) {
  return {.path = "input", .facts = {.size = bytes.size()}, .open = [bytes] {
            return MemorySource(View(bytes));
          }};
}

InputFile InputOf(const Profile& profile, std::string name = "input") {
  return {.path = std::move(name), .profile = &ProfileAccess::Unwrap(profile)};
}

// One call of a command, with its diagnostics kept until it is back on the caller's thread.
class Call final : public Observer {
 public:
  Call(const Options& options, const FormatTable& formats)
      : on_diagnostic_(options.on_diagnostic), options_(CommandOptions(options, formats)) {
    options_.observer = this;
  }

  void Conclude(const Outcome& outcome) override {
    diagnostics_.Append(outcome.conversion.diagnostics);
  }

  // Unlike the program, this does not compress unless the format's name says so.
  void Write(const InputFile& input, std::unique_ptr<Sink> sink, std::string_view to) {
    ThrowIfError(options_.read.formats->FindWriter(View(to)).status());
    options_.to = to;
    if (!to.ends_with(".gz") && !to.ends_with(".zst")) options_.compression = Compression::kNone;
    Finish(profconv::Convert({input}, {"output", std::move(sink)}, options_));
  }

  Profile Load(absl::Span<const InputFile> inputs) {
    profconv::Profile profile;
    Finish(profconv::Convert(inputs, {.profile = &profile}, options_));
    return ProfileAccess::Wrap(std::move(profile));
  }

  Profile Compare(const InputFile& before, const InputFile& after, const DiffOptions& diff) {
    profconv::Profile profile;
    Finish(profconv::Diff(before, after, {.profile = &profile},
                          {.normalize = diff.normalize, .both_sides = diff.both_sides}, options_));
    return ProfileAccess::Wrap(std::move(profile));
  }

 private:
  void Finish(absl::StatusOr<Conversion> conversion) {
    diagnostics_.Append(ValueOrThrow(std::move(conversion)).diagnostics);
    if (!on_diagnostic_) return;
    for (const profconv::Diagnostic& found : diagnostics_.all()) {
      on_diagnostic_({.code = std::string(NameOf(found.code)),
                      .message = found.Describe(),
                      .warning = SeverityOf(found.code) != Severity::kNote,
                      .count = found.count,
                      .line = found.line});
    }
  }

  const std::function<void(const Diagnostic&)> on_diagnostic_;
  ConvertOptions options_;
  Diagnostics diagnostics_;
};

Options ForWriting(const Options& options) {
  return {.on_diagnostic = options.on_diagnostic, .format_options = options.format_options};
}

}  // namespace

struct Converter::Formats {
  std::vector<profconv::Format> own;
  FormatTable table = TableWith(own);
};

Converter::Converter() : formats_(std::make_shared<Formats>()) {}

void Converter::Register(Format format) {
  if (!format.read && !format.write) throw Error("a format needs a reader or a writer");
  if (format.name.find('.') != std::string::npos) throw Error("a format's name cannot hold a dot");
  std::vector<profconv::Format> own = formats_->own;
  own.push_back(Adapt(std::move(format)));
  formats_ = std::make_shared<Formats>(Formats{std::move(own)});
}

Profile Converter::Read(std::istream& in, const Options& options) const {
  return Call(options, formats_->table).Load({InputOf(in)});
}

Profile Converter::Read(std::string_view bytes, const Options& options) const {
  return Call(options, formats_->table).Load({InputOf(bytes)});
}

void Converter::Write(const Profile& profile, std::ostream& out, std::string_view to,
                      const Options& options) const {
  Call(ForWriting(options), formats_->table).Write(InputOf(profile), StreamSink(out), to);
}

std::string Converter::Write(const Profile& profile, std::string_view to,
                             const Options& options) const {
  std::string bytes;
  Call(ForWriting(options), formats_->table).Write(InputOf(profile), StringSink(bytes), to);
  return bytes;
}

void Converter::Convert(std::istream& in, std::ostream& out, std::string_view to,
                        const Options& options) const {
  Call(options, formats_->table).Write(InputOf(in), StreamSink(out), to);
}

std::string Converter::Convert(std::string_view bytes, std::string_view to,
                               const Options& options) const {
  std::string converted;
  Call(options, formats_->table).Write(InputOf(bytes), StringSink(converted), to);
  return converted;
}

Profile Converter::Transform(const Profile& profile, const Options& options) const {
  return Call(options, formats_->table).Load({InputOf(profile)});
}

Profile Converter::Merge(const std::vector<Profile>& profiles, const Options& options) const {
  if (profiles.empty()) throw Error("there are no profiles to merge");
  std::vector<InputFile> inputs;
  inputs.reserve(profiles.size());
  for (const Profile& profile : profiles)
    inputs.push_back(InputOf(profile, absl::StrCat("profile ", inputs.size() + 1)));
  return Call(options, formats_->table).Load(inputs);
}

Profile Converter::Diff(const Profile& before, const Profile& after, const DiffOptions& diff,
                        const Options& options) const {
  return Call(options, formats_->table)
      .Compare(InputOf(before, "before"), InputOf(after, "after"), diff);
}

}  // namespace profconv::v1
