#include "converters/commands/convert.h"

#include <memory>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "converters/base/allowance.h"
#include "converters/base/in_order.h"
#include "converters/base/status.h"
#include "converters/commands/loader.h"
#include "converters/transforms/merge.h"

namespace profconv {
namespace {

// Reads inputs on all threads, and adds them up in their order.
class MergeRun {
 public:
  MergeRun(const Loader& loader, Detail wanted, Conversion& conversion)
      : loader_(loader),
        merger_(wanted | loader.transformer().arranging_needs()),
        conversion_(conversion) {}

  absl::StatusOr<Profile> Run(absl::Span<const InputFile> inputs) && {
    conversion_.inputs = 0;
    const int threads = loader_.parallel_files();
    absl::Status status;
    RunInOrder(inputs.size(), threads, threads + 1, [&](size_t i) -> Conclusion {
      auto reading = std::make_shared<absl::StatusOr<ReadResult>>(loader_.Filtered(inputs[i]));
      return [&, i, reading] { return (status = Add(inputs[i], std::move(*reading))).ok(); };
    });
    RETURN_IF_ERROR(status);
    if (conversion_.inputs == 0) return InputError("none of the inputs could be read");
    conversion_.from = absl::StrJoin(formats_, ", ");
    ASSIGN_OR_RETURN(Profile profile, std::move(merger_).Finish());
    if (conversion_.inputs > 1 && profile.type_name(profile.default_type()) == "share") {
      conversion_.diagnostics.Report(Code::kOverlap,
                                     "added up percentages, so each input weighs the same");
    }
    const Allowance allowance("the merge", conversion_.stored_bytes);
    RETURN_IF_ERROR(loader_.ArrangeResult(profile));
    return profile;
  }

 private:
  absl::Status Add(const InputFile& input, absl::StatusOr<ReadResult> reading) {
    Outcome outcome{.input = input.path, .status = reading.status()};
    if (reading.ok()) {
      // Not even with keep_going: which of two unlike inputs went would depend on their order.
      RETURN_IF_ERROR(InFile(InputName(input.path), merger_.Add(std::move(reading->profile))));
      outcome.conversion = Conversion::Of(*reading);
      conversion_.stored_bytes += reading->stored_bytes;
      formats_.insert(outcome.conversion.from);
      ++conversion_.inputs;
    } else if (loader_.options().keep_going) {
      conversion_.diagnostics.Report(Code::kSkippedInput, "left out an input that failed", 0,
                                     InputName(input.path));
    } else {
      return reading.status();
    }
    loader_.observer().Conclude(outcome);
    return absl::OkStatus();
  }

  const Loader& loader_;
  Merger merger_;
  Conversion& conversion_;
  std::set<std::string> formats_;
};

}  // namespace

absl::StatusOr<Conversion> Convert(const std::string& input, const std::string& output,
                                   const ConvertOptions& options) {
  return Convert({InputFile::At(input)}, output, options);
}

absl::StatusOr<Conversion> Convert(absl::Span<const InputFile> inputs, const std::string& output,
                                   const ConvertOptions& options) {
  ASSIGN_OR_RETURN(const OutputFormat encoding,
                   options.read.formats->ChooseOutput(output, options.to, options.compression));
  Detail wanted = encoding.format->writer.needs;
  wanted.order &= inputs.size() == 1;
  ASSIGN_OR_RETURN(const Loader loader, Loader::Make(options, wanted, inputs));
  ASSIGN_OR_RETURN(Destination destination, Destination::Open(output, encoding, inputs));

  Conversion conversion;
  Profile profile;
  if (inputs.size() == 1) {
    ASSIGN_OR_RETURN(ReadResult reading, loader.Arranged(inputs[0]));
    conversion = Conversion::Of(reading);
    profile = std::move(reading.profile);
  } else {
    ASSIGN_OR_RETURN(profile, MergeRun(loader, wanted, conversion).Run(inputs));
  }
  loader.observer().BeginWriting(output);
  RETURN_IF_ERROR(std::move(destination).Write(profile, loader, conversion));
  return conversion;
}

}  // namespace profconv
