#include "converters/commands/loader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/allowance.h"
#include "converters/base/status.h"
#include "converters/engine/write.h"
#include "converters/io/file_sink.h"

namespace profconv {
namespace {

class ObservedSource final : public Source {
 public:
  // `allowance` is null if it has been granted the whole size of the input.
  ObservedSource(std::unique_ptr<Source> source, Observer& observer, Allowance* allowance)
      : source_(std::move(source)), observer_(observer), allowance_(allowance) {}

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    absl::StatusOr<size_t> count = source_->Read(buffer, size);
    observer_.Advance(count.value_or(0));
    if (allowance_ != nullptr) allowance_->Grant(count.value_or(0));
    return count;
  }

  Fetch Defer(size_t size) override {
    Fetch fetch = source_->Defer(size);
    if (fetch) observer_.Advance(size);
    return fetch;
  }

 private:
  std::unique_ptr<Source> source_;
  Observer& observer_;
  Allowance* allowance_;
};

absl::Status CheckStrictly(const Diagnostics& diagnostics) {
  const Diagnostic* damage = diagnostics.FirstDamage();
  if (damage == nullptr) return absl::OkStatus();
  return InputError(damage->line, absl::StrCat(damage->Describe(), " [", NameOf(damage->code),
                                               ", with --strict]"));
}

uint64_t SizeIfKnown(absl::Span<const InputFile> files) {
  uint64_t bytes = 0;
  for (const InputFile& file : files) {
    if (file.status.ok() && file.facts.exists() && !file.facts.is_regular) return 0;
    bytes += file.facts.size;
  }
  return bytes;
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

absl::StatusOr<Loader> Loader::Make(const ConvertOptions& options, Detail wanted,
                                    absl::Span<const InputFile> files) {
  if (!options.read.format.empty())
    RETURN_IF_ERROR(options.read.formats->FindReader(options.read.format).status());
  ASSIGN_OR_RETURN(Transformer transformer, Transformer::Make(options.transforms));
  Loader loader(options, std::move(transformer));
  loader.read_.detail = wanted | loader.transformer_.needs();
  if (files.size() > 1) {
    int& threads = loader.read_.blocks.threads;
    if (threads == 0) threads = AvailableCores();
    loader.parallel_files_ = static_cast<int>(std::min<size_t>(threads, files.size()));
    threads /= loader.parallel_files_;
  }
  loader.observer().Begin(files.size(), SizeIfKnown(files));
  return loader;
}

Observer& Loader::observer() const {
  static Observer* const nobody = new Observer;
  return options_.observer != nullptr ? *options_.observer : *nobody;
}

absl::StatusOr<ReadResult> Loader::ReadAndSelect(const InputFile& file) const {
  RETURN_IF_ERROR(file.status);
  ASSIGN_OR_RETURN(std::unique_ptr<Source> source, OpenFileSource(file.path));
  Allowance allowance(InputName(file.path), file.facts.size);
  source = std::make_unique<ObservedSource>(std::move(source), observer(),
                                            file.facts.is_regular ? nullptr : &allowance);
  ReadOptions options = read_;
  options.path = file.path;
  ASSIGN_OR_RETURN(ReadResult reading, ReadProfile(std::move(source), options));
  reading.stored_bytes = allowance.stored_bytes();
  if (options_.strict) RETURN_IF_ERROR(CheckStrictly(reading.diagnostics));
  RETURN_IF_ERROR(transformer_.Select(reading.profile, reading.diagnostics));
  return reading;
}

absl::StatusOr<ReadResult> Loader::Selected(const InputFile& file) const {
  absl::StatusOr<ReadResult> reading = ReadAndSelect(file);
  RETURN_IF_ERROR(InFile(InputName(file.path), reading.status()));
  return reading;
}

absl::StatusOr<ReadResult> Loader::Filtered(const InputFile& file) const {
  ASSIGN_OR_RETURN(ReadResult reading, Selected(file));
  const Allowance allowance(InputName(file.path), reading.stored_bytes);
  RETURN_IF_ERROR(InFile(InputName(file.path), transformer_.Filter(reading.profile)));
  return reading;
}

absl::StatusOr<ReadResult> Loader::Arranged(const InputFile& file) const {
  ASSIGN_OR_RETURN(ReadResult reading, Filtered(file));
  const Allowance allowance(InputName(file.path), reading.stored_bytes);
  RETURN_IF_ERROR(InFile(InputName(file.path), ArrangeResult(reading.profile)));
  return reading;
}

absl::Status Loader::ArrangeResult(Profile& profile) const {
  RETURN_IF_ERROR(CheckSamplesLeft(profile));
  RETURN_IF_ERROR(transformer_.CheckGroups({&profile}));
  return transformer_.Arrange(profile);
}

absl::Status CheckSamplesLeft(const Profile& profile) {
  if (profile.sample_count() > 0) return absl::OkStatus();
  return NoSamplesError(0, "the filters leave no samples; `profconv info` shows what there is");
}

absl::StatusOr<Destination> Destination::Open(const std::string& path, const OutputFormat& encoding,
                                              absl::Span<const InputFile> inputs) {
  for (const InputFile& input : inputs) {
    if (IsSameFile(input.path, path))
      return InFile(OutputName(path), InputError("the output would replace the input"));
  }
  absl::StatusOr<std::unique_ptr<Sink>> sink = OpenFileSink(path);
  RETURN_IF_ERROR(InFile(OutputName(path), sink.status()));
  RETURN_IF_ERROR(CheckTerminal(encoding, **sink));
  return Destination(path, encoding, *std::move(sink));
}

absl::Status Destination::Write(Profile& profile, const Loader& loader, Conversion& conversion) && {
  const Allowance allowance(OutputName(path_), conversion.stored_bytes);
  const WriteContext context{.comm_as_root = loader.transformer().leaves_roots_to_writer(),
                             .percent_limit = loader.options().percent_limit,
                             .diagnostics = conversion.diagnostics};
  RETURN_IF_ERROR(
      InFile(OutputName(path_), WriteProfile(profile, encoding_, context, std::move(sink_))));
  conversion.to = encoding_.format->name;
  conversion.totals = TotalsOf(profile);
  return absl::OkStatus();
}

}  // namespace profconv
