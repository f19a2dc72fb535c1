#include "converters/commands/destination.h"

#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "converters/base/status.h"
#include "converters/commands/provenance.h"
#include "converters/common/writing/percent_limit.h"
#include "converters/common/writing/table_writer.h"
#include "converters/io/file_sink.h"
#include "converters/model/name_tree.h"
#include "converters/model/units.h"
#include "converters/report/changes.h"
#include "converters/report/judge.h"
#include "converters/transforms/arrange.h"
#include "converters/transforms/prune.h"
#include "converters/transforms/secrets.h"

namespace profconv {
namespace {

// Where perf's text is merged or compared with folded stacks, a command is a label in some samples
// and a root frame in others. A writer that makes roots of labels would keep the two apart.
bool HasCommandsBothWays(const Profile& profile) {
  const size_t labelled = CountLabelled(kCommLabel, profile);
  if (labelled == 0 || labelled == profile.sample_count()) return false;
  absl::flat_hash_set<std::string> commands;
  for (LabelSetId id = 1; id < profile.label_set_count(); ++id)
    commands.insert(profile.LabelText(id, kCommLabel));
  for (StackId stack = 1; stack < profile.stack_count(); ++stack) {
    if (profile.parent(stack) == 0 && commands.contains(profile.FrameName(profile.leaf(stack))))
      return true;
  }
  return commands.contains(kUnknown);  // Folded stacks give this name to an empty stack.
}

std::vector<Total> TotalsOf(const Profile& profile) {
  std::vector<Total> totals;
  const auto add = [&](int type) {
    const int64_t total = profile.Total(type);
    const uint32_t decimals = profile.type(type).decimals();
    totals.push_back({std::string(profile.type_name(type)), std::string(profile.type_unit(type)),
                      FormatValue(total, decimals), InUnits(static_cast<double>(total), decimals),
                      profile.type(type).role()});
  };
  for (int type = 0; type < profile.type_count(); ++type) {
    // Inclusive values overlap, so their sum says nothing.
    if (type != profile.default_type() &&
        profile.type(type).accuracy() != ir::SampleType::INCLUSIVE)
      add(type);
  }
  add(profile.default_type());
  return totals;
}

absl::StatusOr<std::unique_ptr<Sink>> OpenOutputFile(const Target& target, const Format& format,
                                                     absl::Span<const InputFile> inputs,
                                                     const ConvertOptions& options) {
  const FileFacts old = ExamineOutput(target.path);
  Provenance made = Provenance::Of(inputs, target.path, options);
  made.samples += target.section;
  if (!format.can_read()) made.generation = 0;
  FileSettings settings{.stamp = made.Note(), .stamp_is_needed = !target.is_named};
  for (const InputFile& input : inputs) {
    if (old.is_regular && input.facts.identity == old.identity)
      return InputError("the output would replace the input of that name; choose another");
    settings.stamp_is_needed |= input.found_in_folder;
    if (format.writer->keeps.secrets && input.facts.exists())
      settings.as_private_as.push_back(input.facts);
  }
  if (!target.is_named && old.exists() && !Provenance::Read(target.path).has_value()) {
    return InputError(
        "this file is in the way, and is not an unchanged output of profconv; move or delete it");
  }
  return OpenFileSink(target.path, settings);
}

}  // namespace

absl::StatusOr<Destination> Destination::Open(Target target, const ConvertOptions& options,
                                              absl::Span<const InputFile> inputs) {
  if (target.profile != nullptr) return Destination(std::move(target), {});
  ASSIGN_OR_RETURN(const OutputFormat format, options.read.formats->ChooseOutput(
                                                  target.path, options.to, options.compression));
  if (target.sink == nullptr) {
    absl::StatusOr<std::unique_ptr<Sink>> sink =
        OpenOutputFile(target, *format.format, inputs, options);
    RETURN_IF_ERROR(InFile(OutputName(target.path), sink.status()));
    target.sink = *std::move(sink);
  }
  RETURN_IF_ERROR(CheckTerminal(format, *target.sink));
  const std::optional<std::vector<std::string>>& group_by = options.transforms.group_by;
  Destination destination(std::move(target), {format, options.write_options,
                                              /*comm_as_root=*/!group_by.has_value()});
  destination.set_threads(options.read.blocks.ThreadCount());
  destination.write_.host = options.read.host;
  if (group_by.has_value()) destination.grouped_labels_ = *group_by;
  return destination;
}

absl::Status Destination::Write(Profile profile, MemoryBudget& memory, Conversion& conversion) && {
  conversion.totals = TotalsOf(profile);
  if (target_.profile != nullptr) {
    *target_.profile = std::move(profile);
    return absl::OkStatus();
  }
  conversion.to = write_.format.format->name;
  return InFile(OutputName(path()), WriteToSink(profile, memory, conversion));
}

absl::Status Destination::WriteToSink(Profile& profile, MemoryBudget& memory,
                                      Conversion& conversion) {
  const Keeps& keeps = write_.format.writer().keeps;
  if (!keeps.secrets) RemoveSecrets(profile);
  if (!keeps.all_labels) {
    // These labels are in the output as frames, so they must not be reported as lost.
    std::erase_if(grouped_labels_, IsThreadLabel);
    RemoveLabels(grouped_labels_, profile);
  }
  if (keeps.functions == Keeps::Functions::kRows && profile.is_comparison() &&
      conversion.changes == nullptr)
    conversion.changes = std::make_shared<Changes>(ChangesIn(profile));
  // A tree in a table and perf's report have ways of their own to show what is cut.
  if (const double limit = write_.format_options.Percent(kPercentLimit);
      limit > 0 && !write_.format.writer().prunes_itself &&
      !write_.format_options.IsOn(tables::kTree))
    RETURN_IF_ERROR(PruneSmallCalls(limit, profile));
  if (keeps.comm_as_root && write_.comm_as_root && HasCommandsBothWays(profile)) {
    RETURN_IF_ERROR(GroupBy({std::string(kCommLabel)}, profile, memory));
    write_.comm_as_root = false;
  }
  if (keeps.both_sides()) profile.set_changes(conversion.changes);
  return WriteProfile(profile, write_, std::move(target_.sink), conversion.diagnostics, memory);
}

}  // namespace profconv
