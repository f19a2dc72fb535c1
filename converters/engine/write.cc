#include "converters/engine/write.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/engine/losses.h"
#include "converters/io/compression.h"
#include "converters/io/output.h"
#include "converters/model/name_tree.h"

namespace profconv {

absl::Status CheckTerminal(const OutputFormat& format, const Sink& sink) {
  const bool binary = format.writer().binary || format.compression != Compression::kNone;
  if (!binary || !sink.IsTerminal()) return absl::OkStatus();
  return UsageError("binary output is not written to a terminal; name a file with -o, or redirect");
}

absl::Status WriteProfile(Profile& profile, const WriteOptions& options, std::unique_ptr<Sink> sink,
                          Diagnostics& diagnostics, const MemoryBudget& memory) {
  const Writer& writer = options.format.writer();
  if (writer.for_viewer && options.format.compression == Compression::kZstd)
    diagnostics.Report(Code::kViewer, "neither pprof nor speedscope opens zstd; both open gzip");
  if (!writer.binary) RETURN_IF_ERROR(CheckRoomForNames(profile, memory));
  if (!writer.needs.order) profile.DropOrder();
  if (writer.keeps.functions != Keeps::Functions::kRows)
    RETURN_IF_ERROR(ReportLosses(profile, *options.format.format, diagnostics));

  WriteContext context{
      .options = options.format_options, .diagnostics = diagnostics, .host = options.host};
  if (writer.keeps.comm_as_root) context.root_frames.resize(profile.label_set_count());
  for (LabelSetId id = 1; options.comm_as_root && id < context.root_frames.size(); ++id)
    context.root_frames[id] = profile.LabelText(id, kCommLabel);

  sink = Compressing(options.format.compression, std::move(sink));
  Output out(*sink, options.threads);
  // A chain of n frames stands for n stacks, which most formats spell out in full.
  out.LimitSize(kBudgetBytes + kOutputPerStoredByte * memory.stored_bytes(),
                InputError(absl::StrCat("the output would be more than ", kOutputPerStoredByte,
                                        " times as large as the input; write --to ir, or ",
                                        "decompress the input first")));
  RETURN_IF_ERROR(writer.write(profile, context, out));
  RETURN_IF_ERROR(out.Flush());
  if (writer.most_for_viewer != 0 && out.written() > writer.most_for_viewer) {
    diagnostics.Report(
        Code::kViewer,
        absl::StrCat("the output has ", out.written() >> 20, " MiB, and its viewer may fail above ",
                     writer.most_for_viewer >> 20,
                     " MiB; make it smaller with --time or --percent-limit"));
  }
  return sink->Close();
}

}  // namespace profconv
