#include "converters/commands/loader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"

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

// A profile that has been read already, as if it were read again.
ReadResult ResultOf(const Profile& profile, MemoryBudget& memory) {
  static const Format* const in_memory = new Format{.name = "profile"};
  memory.Grant(profile.data().ByteSizeLong());
  return {.profile = profile, .sections = {{in_memory}}};
}

}  // namespace

absl::Status CheckOptions(const ConvertOptions& options) {
  const ReadOptions& read = options.read;
  if (!read.format.empty()) RETURN_IF_ERROR(read.formats->FindReader(read.format).status());
  return read.formats->CheckOptions(read.format_options);
}

Loader::Loader(const ConvertOptions& options, Detail wanted, absl::Span<const InputFile> files)
    : options_(options), transformer_(options.transforms), read_(options.read) {
  read_.detail = wanted | transformer_.needs();
  int& threads = read_.blocks.threads;
  if (threads == 0) threads = AvailableCores();
  parallel_files_ = static_cast<int>(std::clamp<size_t>(files.size(), 1, threads));
  threads /= parallel_files_;
  observer().Begin(files.size(), SizeIfKnown(files));
}

Observer& Loader::observer() const {
  static Observer* const nobody = new Observer;
  return options_.observer != nullptr ? *options_.observer : *nobody;
}

absl::StatusOr<ReadResult> Loader::Read(const InputFile& file, MemoryBudget& memory) const {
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
  ASSIGN_OR_RETURN(ReadResult result, ReadProfile(std::move(source), options, memory));
  if (options_.strict) RETURN_IF_ERROR(CheckStrictly(result.diagnostics));
  return result;
}

absl::StatusOr<ReadResult> Loader::Selected(const InputFile& file, MemoryBudget& memory) const {
  absl::StatusOr<ReadResult> result = Read(file, memory);
  const absl::Status status =
      result.ok() ? transformer_.Select(result->profile, result->diagnostics) : result.status();
  RETURN_IF_ERROR(InFile(InputName(file.path), status));
  return result;
}

absl::StatusOr<ReadResult> Loader::Filtered(const InputFile& file, MemoryBudget& memory) const {
  ASSIGN_OR_RETURN(ReadResult result, Selected(file, memory));
  RETURN_IF_ERROR(InFile(InputName(file.path), transformer_.Filter(result.profile)));
  return result;
}

absl::StatusOr<ReadResult> Loader::Arranged(const InputFile& file, MemoryBudget& memory) const {
  ASSIGN_OR_RETURN(ReadResult result, Filtered(file, memory));
  RETURN_IF_ERROR(InFile(InputName(file.path), ArrangeResult(result.profile, memory)));
  return result;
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
