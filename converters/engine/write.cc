#include "converters/engine/write.h"

#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/io/compression.h"
#include "converters/io/output.h"
#include "converters/model/samples.h"
#include "converters/transforms/arrange.h"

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
  return commands.contains(kUnknown);  // As folded stacks call an empty one.
}

}  // namespace

absl::Status CheckTerminal(const OutputFormat& encoding, const Sink& sink) {
  const bool binary = encoding.format->writer.binary || encoding.compression != Compression::kNone;
  if (!binary || !sink.IsTerminal()) return absl::OkStatus();
  return UsageError("binary output is not written to a terminal; name a file with -o, or redirect");
}

absl::Status WriteProfile(Profile& profile, const OutputFormat& encoding,
                          const WriteContext& context, std::unique_ptr<Sink> sink) {
  const Writer& writer = encoding.format->writer;
  if (writer.for_viewer && encoding.compression == Compression::kZstd) {
    context.diagnostics.Report(Code::kViewer,
                               "neither pprof nor speedscope opens zstd; both open gzip");
  }
  if (!writer.needs.order) DropOrder(profile);
  WriteContext adjusted = context;
  if (writer.roots_commands && context.comm_as_root && HasCommandsBothWays(profile)) {
    RETURN_IF_ERROR(GroupBy({std::string(kCommLabel)}, profile));
    adjusted.comm_as_root = false;
  }
  sink = Compressing(encoding.compression, std::move(sink));
  Output out(*sink);
  RETURN_IF_ERROR(writer.write(profile, adjusted, out));
  RETURN_IF_ERROR(out.Flush());
  return sink->Close();
}

}  // namespace profconv
