#include "converters/formats/perf_data/native.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <queue>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/path.h"
#include "converters/base/status.h"
#include "converters/formats/perf_data/replay.h"
#include "converters/formats/perf_data/time_order.h"

namespace profconv::perf_data {
namespace {

// How many bytes of records may wait for their turn. A file ends a round long before that, unless
// it has hundreds of cpus. The parts of a folder have no rounds, but are read side by side.
constexpr size_t kFileWindow = size_t{512} << 20;
constexpr size_t kFolderWindow = size_t{32} << 20;

class NativeReader {
 public:
  NativeReader(Header& header, const ReadContext& context)
      : header_(header),
        context_(context),
        order_(
            header.is_folder ? kFolderWindow : kFileWindow,
            [this](const TimeOrder::Entry& entry) { replay().Apply(entry.record, entry.event); }) {}

  absl::StatusOr<Profile> Read(Source& data) {
    streams_.emplace_back(data, header_.swapped, context_.memory,
                          /*reads_ahead=*/context_.threads > 1 && !header_.is_stream);
    if (header_.is_folder) RETURN_IF_ERROR(OpenParts());
    RETURN_IF_ERROR(ReadStreams());
    order_.Finish();
    Report();
    return std::move(replay()).Finish();
  }

 private:
  // Made at the first record of the kernel, since a stream has not told its header before.
  Replay& replay() { return replay_.has_value() ? *replay_ : replay_.emplace(header_, context_); }

  absl::Status OpenParts() {
    const absl::string_view path = context_.path;
    const absl::string_view folder = path.substr(0, path.size() - BaseName(path).size());
    while (!path.empty()) {
      absl::StatusOr<RegularFile> file =
          context_.host.Open(absl::StrCat(folder, "data.", files_.size()));
      if (!file.ok()) {
        // Only a part that is not there ends the list. One that cannot be opened would be missed.
        if (absl::IsNotFound(file.status()) || files_.empty()) break;
        return InputError(absl::StrCat("data.", files_.size(), ": ", file.status().message()));
      }
      context_.memory.Grant(file->size());
      parts_.push_back(PartOfFile(files_.emplace_back(*std::move(file)), 0, UINT64_MAX));
      streams_.emplace_back(*parts_.back(), header_.swapped, context_.memory);
    }
    if (!files_.empty()) return absl::OkStatus();
    return InputError(
        "the samples of `perf record --threads` are in the files data.0, data.1 and so on beside "
        "this one; name the folder as the input");
  }

  // Always reads on in the stream that is furthest behind in time.
  absl::Status ReadStreams() {
    using Turn = std::pair<uint64_t, size_t>;
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
    for (size_t index = 0; index < streams_.size(); ++index) turns.emplace(0, index);
    while (!turns.empty()) {
      auto [time, index] = turns.top();
      turns.pop();
      bool more = true;
      for (Record record; more && (turns.empty() || time <= turns.top().first);) {
        more = streams_[index].Next(record);
        if (more) RETURN_IF_ERROR(Take(std::move(record), time));
      }
      RETURN_IF_ERROR(streams_[index].status());
      if (more) turns.emplace(time, index);
    }
    return absl::OkStatus();
  }

  // Sets `time` to the record's, if it has one.
  absl::Status Take(Record record, uint64_t& time) {
    const uint32_t type = record.type;
    if (type == 0 || (type > kLastKernelType && type < kAttr) || type > kLastPerfType) {
      ++unknown_;
      return absl::OkStatus();
    }
    if (type == kFinishedRound && !header_.is_folder) order_.EndRound();
    if (type >= kAttr) return header_.Absorb(record);
    const Cursor body(record.body, header_.swapped);
    const int event = EventOf(type == kSample, body);
    time = event >= 0 ? TimeOf(header_.events[event], type == kSample, body) : 0;
    order_.Add({time, event, std::move(record)});
    return replay().status();
  }

  int EventOf(bool is_sample, const Cursor& body) const {
    if (header_.events.size() <= 1) return header_.events.empty() ? -1 : 0;
    // perf makes sure that all events have their id in the same place. Its own records have 0.
    const Event& first = header_.events[0];
    const uint64_t id = IdOf(first, is_sample, body);
    const bool has_ids = first.Has(kId) || first.Has(kIdentifier);
    const int event = id == 0 && has_ids ? 0 : header_.EventWithId(id);
    return is_sample ? event : std::max(event, 0);
  }

  void Report() const {
    Diagnostics& diagnostics = context_.diagnostics;
    const bool incomplete = header_.unfinished || header_.cut_short;
    if (incomplete) {
      diagnostics.Report(
          Code::kDamagedRecord,
          absl::StrCat(header_.unfinished ? "perf was killed, or is still recording"
                                          : "the recording is cut short",
                       "; read the records that are there, without build ids or names of events"));
    }
    for (const RecordStream& stream : streams_) {
      if (stream.damage().empty() || (incomplete && stream.is_cut())) continue;
      diagnostics.Report(Code::kDamagedRecord,
                         absl::StrCat("read the recording only up to where ", stream.damage()));
    }
    diagnostics.Report(Code::kLeftOut, "passed over a record of a kind that profconv does not know",
                       0, {}, unknown_);
    diagnostics.Report(Code::kLeftOut,
                       "a record came after later ones, and was read with their mappings and names",
                       0, {}, order_.late());
  }

  Header& header_;
  const ReadContext& context_;
  std::deque<RegularFile> files_;
  std::vector<std::unique_ptr<Source>> parts_;
  std::deque<RecordStream> streams_;
  std::optional<Replay> replay_;
  TimeOrder order_;
  int64_t unknown_ = 0;
};

}  // namespace

absl::StatusOr<Profile> ReadRecords(Source& data, Header& header, const ReadContext& context) {
  return NativeReader(header, context).Read(data);
}

}  // namespace profconv::perf_data
