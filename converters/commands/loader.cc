#include "converters/commands/loader.h"

#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "converters/base/in_order.h"
#include "converters/base/status.h"
#include "converters/commands/naming.h"
#include "converters/commands/sections.h"
#include "converters/model/meaning.h"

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
  static const Format* const in_memory = new Format{.name = "profile", .leaves_addresses = true};
  memory.Grant(profile.data().ByteSizeLong());
  ReadResult result{.profile = profile, .sections = {{in_memory}}};
  result.profile.set_changes(nullptr);
  InferMeaning(result.profile);
  return result;
}

absl::StatusOr<ReadResult> ReadUnnamed(const Plan& plan, const InputFile& file,
                                       MemoryBudget& memory) {
  RETURN_IF_ERROR(file.status);
  if (file.profile != nullptr) return ResultOf(*file.profile, memory);
  plan.observer().BeginReading(file.path);
  ASSIGN_OR_RETURN(std::unique_ptr<Source> source,
                   file.open ? file.open() : OpenFileSource(file.path));
  memory.Grant(file.facts.size);
  source = std::make_unique<ObservedSource>(std::move(source), plan.observer(),
                                            file.facts.size > 0 ? nullptr : &memory);
  ReadOptions options = plan.read;
  if (!file.open && file.path != "-") options.path = file.path;
  return ReadProfile(std::move(source), options, memory);
}

absl::StatusOr<ReadResult> ReadWithInputSteps(const Plan& plan, const InputFile& file,
                                              MemoryBudget& memory) {
  ASSIGN_OR_RETURN(ReadResult result, ReadInput(plan, file, memory));
  const bool several =
      plan.read.section == ReadOptions::kEverySection && result.sections.size() > 1;
  RETURN_IF_ERROR(
      InFile(InputName(file.path),
             several ? MergeSections(plan, file, result, memory)
                     : plan.on_input.Run({result.profile, result.diagnostics, memory, &file})));
  return result;
}

}  // namespace

void AnnounceInputs(const Plan& plan, absl::Span<const InputFile> files) {
  plan.observer().Begin(files.size(), SizeIfKnown(files));
}

absl::StatusOr<ReadResult> ReadInput(const Plan& plan, const InputFile& file,
                                     MemoryBudget& memory) {
  absl::StatusOr<ReadResult> result = ReadUnnamed(plan, file, memory);
  RETURN_IF_ERROR(InFile(InputName(file.path),
                         result.ok() ? NameFrames(plan.options, *result) : result.status()));
  return result;
}

absl::StatusOr<ReadResult> LoadInput(const Plan& plan, const InputFile& file,
                                     MemoryBudget& memory) {
  ASSIGN_OR_RETURN(ReadResult result, ReadWithInputSteps(plan, file, memory));
  RETURN_IF_ERROR(InFile(InputName(file.path),
                         plan.on_result.Run({result.profile, result.diagnostics, memory})));
  return result;
}

absl::StatusOr<Profile> MergeInputs(const Plan& plan, absl::Span<const InputFile> files,
                                    MemoryBudget& memory, Conversion& conversion,
                                    const InputHook& hook) {
  Merger merger(plan.merge);
  std::set<std::string> formats;
  conversion.inputs = 0;
  const auto add = [&](size_t i, absl::StatusOr<ReadResult> result) -> absl::Status {
    const std::string name = InputName(files[i].path);
    Outcome outcome{.input = files[i].path, .status = result.status()};
    if (!result.ok() && !plan.options.keep_going) return result.status();
    if (result.ok()) {
      outcome.conversion = Conversion::Of(*result);
      formats.insert(outcome.conversion.from);
      ++conversion.inputs;
    } else {
      conversion.diagnostics.Report(Code::kSkippedInput, "left out an input that failed", 0, name);
    }
    plan.observer().Conclude(outcome);
    if (!result.ok()) return absl::OkStatus();
    if (hook) RETURN_IF_ERROR(InFile(name, hook(i, result->profile)));
    // This fails even with keep_going: which of two unlike inputs to leave out would depend on
    // their order.
    return InFile(name, merger.Add(std::move(result->profile)));
  };
  absl::Status status;
  RunInOrder(
      files.size(), plan.parallel_files, plan.parallel_files + 1, [&](size_t i) -> CommitStep {
        MemoryBudget own;
        auto result =
            std::make_shared<absl::StatusOr<ReadResult>>(ReadWithInputSteps(plan, files[i], own));
        memory.Grant(own.stored_bytes());
        return [&, i, result] { return (status = add(i, std::move(*result))).ok(); };
      });
  RETURN_IF_ERROR(status);
  if (conversion.inputs == 0) return InputError("none of the inputs could be read");
  conversion.from = absl::StrJoin(formats, ", ");
  return std::move(merger).Finish(conversion.diagnostics);
}

}  // namespace profconv
