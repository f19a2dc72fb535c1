#include "converters/commands/loader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/commands/sections.h"

namespace profconv {
namespace {

// Tells the observer of the bytes as they are read.
class ObservedSource final : public Source {
 public:
  // `growing` is the budget to raise with each byte, or null if it has the input's size already.
  ObservedSource(std::unique_ptr<Source> source, Observer& observer, MemoryBudget* growing)
      : source_(std::move(source)), observer_(observer), growing_(growing) {}

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    absl::StatusOr<size_t> count = source_->Read(buffer, size);
    Count(count.value_or(0));
    return count;
  }

  Fetch Defer(size_t size) override {
    Fetch fetch = source_->Defer(size);
    if (fetch) Count(size);
    return fetch;
  }

  Descriptor TakeFile() override { return source_->TakeFile(); }

 private:
  void Count(size_t bytes) {
    observer_.Advance(bytes);
    if (growing_ != nullptr) growing_->Grant(bytes);
  }

  std::unique_ptr<Source> source_;
  Observer& observer_;
  MemoryBudget* growing_;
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

// Wraps a profile that is in memory as the result of reading it.
ReadResult ResultOf(const Profile& profile, MemoryBudget& memory) {
  static const Format* const in_memory = new Format{.name = "profile"};
  memory.Grant(profile.data().ByteSizeLong());
  return {.profile = profile, .sections = {{in_memory}}};
}

}  // namespace

absl::Status CheckOptions(const ConvertOptions& options) {
  const ReadOptions& read = options.read;
  if (!read.format.empty()) RETURN_IF_ERROR(read.formats->FindReader(read.format).status());
  const double rate = options.transforms.rate;
  if (rate != 0 && !(rate >= kLowestRate && rate <= kHighestRate))
    return UsageError("the rate must be a number of samples a second, such as 99");
  return read.formats->CheckOptions(read.format_options);
}

Loader::Loader(const ConvertOptions& options, const Purpose& purpose,
               absl::Span<const InputFile> files)
    : options_(options),
      purpose_(purpose),
      transformer_(options.transforms, purpose),
      read_(options.read) {
  read_.detail = purpose.detail | transformer_.needs();
  const std::string& type = options.transforms.sample_type;
  if (transformer_.uses_one_type() && (purpose.default_type_only || !type.empty()))
    read_.only_type = type;
  const int threads = read_.blocks.ThreadCount();
  parallel_files_ = static_cast<int>(std::clamp<size_t>(files.size(), 1, threads));
  read_.blocks.threads = threads / parallel_files_;
  observer().Begin(files.size(), SizeIfKnown(files));
}

Observer& Loader::observer() const {
  static Observer* const nobody = new Observer;
  return options_.observer != nullptr ? *options_.observer : *nobody;
}

absl::StatusOr<ReadResult> Loader::Read(const InputFile& file, MemoryBudget& memory) const {
  absl::StatusOr<ReadResult> result = ReadUnnamed(file, memory);
  RETURN_IF_ERROR(InFile(InputName(file.path), result.status()));
  return result;
}

absl::StatusOr<ReadResult> Loader::ReadUnnamed(const InputFile& file, MemoryBudget& memory) const {
  RETURN_IF_ERROR(file.status);
  if (file.profile != nullptr) return ResultOf(*file.profile, memory);
  observer().BeginReading(file.path);
  ASSIGN_OR_RETURN(std::unique_ptr<Source> source,
                   file.open ? file.open() : OpenFileSource(file.path));
  memory.Grant(file.facts.size);
  source = std::make_unique<ObservedSource>(std::move(source), observer(),
                                            file.facts.size > 0 ? nullptr : &memory);
  ReadOptions options = read_;
  if (!file.open && file.path != "-") options.path = file.path;
  return ReadProfile(std::move(source), options, memory);
}

absl::StatusOr<Sampling> Loader::Select(const InputFile& file, Profile& profile,
                                        Diagnostics& diagnostics) const {
  if (options_.strict) RETURN_IF_ERROR(CheckStrictly(diagnostics));
  const bool labels = !options_.transforms.labels.empty();
  return transformer_.Select(labels ? PlaceOf(file) : InputPlace(), profile, diagnostics);
}

absl::StatusOr<Loaded> Loader::Selected(const InputFile& file, MemoryBudget& memory) const {
  ASSIGN_OR_RETURN(ReadResult result, Read(file, memory));
  const absl::StatusOr<Sampling> sampling =
      read_.section == ReadOptions::kEverySection && result.sections.size() > 1
          ? MergeSections(*this, file, result)
          : Select(file, result.profile, result.diagnostics);
  RETURN_IF_ERROR(InFile(InputName(file.path), sampling.status()));
  return Loaded{std::move(result), *sampling};
}

absl::StatusOr<Loaded> Loader::Filtered(const InputFile& file, MemoryBudget& memory) const {
  ASSIGN_OR_RETURN(Loaded loaded, Selected(file, memory));
  RETURN_IF_ERROR(InFile(InputName(file.path), transformer_.Filter(loaded.read.profile)));
  return loaded;
}

absl::StatusOr<ReadResult> Loader::Arranged(const InputFile& file, MemoryBudget& memory) const {
  ASSIGN_OR_RETURN(Loaded loaded, Filtered(file, memory));
  RETURN_IF_ERROR(InFile(InputName(file.path), ArrangeResult(loaded.read.profile, memory)));
  return std::move(loaded.read);
}

absl::Status Loader::ArrangeResult(Profile& profile, MemoryBudget& memory) const {
  RETURN_IF_ERROR(CheckSamplesLeft(profile));
  RETURN_IF_ERROR(transformer_.CheckGroups({&profile}));
  return transformer_.Arrange(profile, memory);
}

absl::Status CheckSamplesLeft(const Profile& profile) {
  if (profile.sample_count() > 0) return absl::OkStatus();
  return NoSamplesError(0, "the filters leave no samples; `profconv info` shows what there is");
}

}  // namespace profconv
