#include "converters/commands/merge.h"

#include <memory>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "converters/base/in_order.h"
#include "converters/base/status.h"
#include "converters/transforms/merge.h"

namespace profconv {
namespace {

class MergeRun {
 public:
  MergeRun(const Loader& loader, MemoryBudget& memory, Conversion& conversion)
      : loader_(loader),
        merger_(loader.purpose().detail | loader.transformer().arranging_needs()),
        memory_(memory),
        conversion_(conversion) {}

  absl::StatusOr<Profile> Run(absl::Span<const InputFile> inputs) && {
    conversion_.inputs = 0;
    const int threads = loader_.parallel_files();
    absl::Status status;
    RunInOrder(inputs.size(), threads, threads + 1, [&](size_t i) -> Conclusion {
      MemoryBudget own;
      auto result = std::make_shared<absl::StatusOr<Loaded>>(loader_.Filtered(inputs[i], own));
      memory_.Grant(own.stored_bytes());
      return [&, i, result] { return (status = Add(inputs[i], std::move(*result))).ok(); };
    });
    RETURN_IF_ERROR(status);
    if (conversion_.inputs == 0) return InputError("none of the inputs could be read");
    conversion_.from = absl::StrJoin(formats_, ", ");
    ASSIGN_OR_RETURN(Profile profile, std::move(merger_).Finish());
    if (conversion_.inputs > 1) likeness_.FinishSum(profile, conversion_.diagnostics);
    return profile;
  }

 private:
  absl::Status Add(const InputFile& input, absl::StatusOr<Loaded> result) {
    Outcome outcome{.input = input.path, .status = result.status()};
    if (result.ok()) {
      likeness_.Add(InputName(input.path), result->read.profile, result->sampling);
      // This fails even with keep_going: which of two unlike inputs to leave out would depend on
      // their order.
      RETURN_IF_ERROR(InFile(InputName(input.path), merger_.Add(std::move(result->read.profile))));
      outcome.conversion = Conversion::Of(result->read);
      formats_.insert(outcome.conversion.from);
      ++conversion_.inputs;
    } else if (loader_.options().keep_going) {
      conversion_.diagnostics.Report(Code::kSkippedInput, "left out an input that failed", 0,
                                     InputName(input.path));
    } else {
      return result.status();
    }
    loader_.observer().Conclude(outcome);
    return absl::OkStatus();
  }

  const Loader& loader_;
  Merger merger_;
  LikenessCheck likeness_;
  MemoryBudget& memory_;
  Conversion& conversion_;
  std::set<std::string> formats_;
};

}  // namespace

absl::StatusOr<Profile> MergeInputs(absl::Span<const InputFile> inputs, const Loader& loader,
                                    MemoryBudget& memory, Conversion& conversion) {
  return MergeRun(loader, memory, conversion).Run(inputs);
}

}  // namespace profconv
