#include "converters/pipeline/write.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/io/compression.h"
#include "converters/io/output.h"
#include "converters/model/samples.h"

namespace profconv {

absl::Status CheckTerminal(const Encoding& encoding, const Sink& sink) {
  const bool binary = encoding.format->writer.binary || encoding.compression != Compression::kNone;
  if (!binary || !sink.IsTerminal()) return absl::OkStatus();
  return UsageError("binary output is not written to a terminal; name a file with -o, or redirect");
}

absl::Status WriteProfile(Profile& profile, const Encoding& encoding, const WriteContext& context,
                          std::unique_ptr<Sink> sink) {
  const Writer& writer = encoding.format->writer;
  if (writer.for_viewer && encoding.compression == Compression::kZstd) {
    context.diagnostics.Report(Code::kViewer,
                               "neither pprof nor speedscope opens zstd; both open gzip");
  }
  if (!writer.needs.order) DropOrder(profile);
  sink = Compressing(encoding.compression, std::move(sink));
  Output out(*sink);
  RETURN_IF_ERROR(writer.write(profile, context, out));
  RETURN_IF_ERROR(out.Flush());
  return sink->Close();
}

}  // namespace profconv
