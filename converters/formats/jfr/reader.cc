// Reads the recordings of the JDK Flight Recorder, which async-profiler writes too.
//
// clang-format off
//   file       = chunk...
//   chunk      = "FLR\0" version size last_checkpoint metadata start duration ticks... event...
//   event      = size type_id field...
//   metadata   = an event of type 0: the name and the fields of every other type
//   checkpoint = an event of type 1: constant pools, each as type_id count (key value)...
//
//   jdk.ExecutionSample {startTime, sampledThread: key, stackTrace: key, state: key}
//   jdk.types.StackTrace {truncated, frames: [{method: key, lineNumber, ...}...]}
//   jdk.types.Method {type: key of a class, name: key of a symbol, descriptor, ...}
// clang-format on
//
// Ids and fields differ between JDKs, so fields are found by name in each chunk's own metadata. A
// constant may come after the events that use it, so a chunk's checkpoints are read first.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/in_order.h"
#include "converters/base/status.h"
#include "converters/formats/jfr/chunk.h"
#include "converters/formats/jfr/events.h"
#include "converters/formats/jfr/measures.h"
#include "converters/plugin/format.h"

namespace profconv::jfr {
namespace {

// Widens the profile's span of time to hold a chunk.
void AddSpanOfTime(const ChunkHeader& header, ir::Metadata& metadata) {
  const auto duration =
      std::clamp<int64_t>(header.duration_nanos, 0, INT64_MAX - header.start_nanos);
  int64_t start = header.start_nanos;
  int64_t end = start + duration;
  if (header.offset > 0) {
    start = std::min(start, metadata.time_nanos());
    end = std::max(end, metadata.time_nanos() + metadata.duration_nanos());
  }
  metadata.set_time_nanos(start);
  metadata.set_duration_nanos(end - start);
}

void ReportUnread(const UnreadEvents& unread, Diagnostics& diagnostics) {
  if (unread.empty()) return;
  const auto most =
      std::max_element(unread.begin(), unread.end(),
                       [](const auto& a, const auto& b) { return a.second < b.second; });
  diagnostics.Report(
      Code::kLeftOut,
      absl::StrCat(
          "left out events that profconv has no sample type for: ", most->second, " of ",
          Quoted(most->first),
          unread.size() > 1 ? absl::StrCat(", and ", unread.size() - 1, " more kinds") : ""));
}

absl::Status ReadChunk(const RegularFile& file, const ChunkHeader& header,
                       const SamplingSettings* known, MemoryBudget& memory, Findings& findings) {
  Chunk chunk(file, header, memory);
  RETURN_IF_ERROR(chunk.Load());
  return AddEvents(chunk, known, memory, findings);
}

absl::StatusOr<std::vector<ChunkHeader>> ReadHeaders(const RegularFile& file,
                                                     Diagnostics& diagnostics) {
  std::vector<ChunkHeader> headers;
  for (uint64_t offset = 0; offset < file.size(); offset += headers.back().size) {
    const absl::StatusOr<ChunkHeader> header = ChunkHeader::Read(file, offset);
    if (!header.ok()) {
      if (offset == 0) return header.status();
      diagnostics.Report(Code::kDamagedRecord,
                         absl::StrCat("left out the last ", file.size() - offset, " bytes, since ",
                                      header.status().message()));
      break;
    }
    headers.push_back(*header);
  }
  return headers;
}

// Chunks have nothing in common, so each thread makes a profile of one.
absl::StatusOr<std::shared_ptr<Findings>> ReadChunks(const RegularFile& file,
                                                     const std::vector<ChunkHeader>& headers,
                                                     const SamplingSettings* known,
                                                     const ReadContext& context) {
  std::shared_ptr<Findings> all;
  absl::Status status;
  RunInOrder(headers.size(), context.threads, context.threads + 1, [&](size_t i) -> CommitStep {
    auto own = std::make_shared<Findings>(context);
    const absl::Status read = ReadChunk(file, headers[i], known, context.memory, *own);
    return [&, i, own, read] {
      if (all == nullptr) all = own;
      status = read.ok() && all != own ? all->Append(std::move(*own)) : read;
      AddSpanOfTime(headers[i], all->builder.metadata());
      if (!status.ok())
        status = {status.code(), absl::StrCat("in the JFR chunk at byte ", headers[i].offset, ", ",
                                              status.message())};
      return status.ok();
    };
  });
  RETURN_IF_ERROR(status);
  return all;
}

Match Detect(absl::string_view head) {
  // The major version is the two bytes after the magic.
  const bool has_version = head.size() > kMagic.size() && head[kMagic.size()] == '\0';
  return absl::StartsWith(head, kMagic) && has_version ? Match::kCertain : Match::kNo;
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  ASSIGN_OR_RETURN(const RegularFile file, RegularFile::Of(input));
  ASSIGN_OR_RETURN(const std::vector<ChunkHeader> headers, ReadHeaders(file, context.diagnostics));
  ASSIGN_OR_RETURN(std::shared_ptr<Findings> findings, ReadChunks(file, headers, nullptr, context));
  // Events are in no order of time, so a setting may come after the samples that it applies to.
  if (findings->sampling.interval_changes()) {
    findings->builder = ProfileBuilder();
    ASSIGN_OR_RETURN(findings, ReadChunks(file, headers, &findings->sampling, context));
  }
  ProfileBuilder& builder = findings->builder;
  context.diagnostics.Append(findings->diagnostics);
  if (builder.profile().type_count() == 0) {
    return NoSamplesError(0,
                          "the recording has no samples, allocations or waits; record with "
                          "-XX:StartFlightRecording=settings=profile,filename=app.jfr");
  }
  ReportUnread(findings->unread, context.diagnostics);
  findings->sampling.Apply(builder);
  builder.metadata().set_clock_origin(0);
  ASSIGN_OR_RETURN(Profile profile, std::move(builder).Finish());
  SortTypes(profile);
  return profile;
}

}  // namespace
}  // namespace profconv::jfr

namespace profconv {

Format JfrFormat() {
  return {.name = "jfr",
          .description = "Java's Flight Recorder: CPU samples, allocations and locks",
          .input_extensions = {".jfr"},
          .reader = BinaryReader{jfr::Detect, jfr::Read}};
}

}  // namespace profconv
