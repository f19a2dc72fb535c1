#include "converters/formats/perf_data/header.h"

#include <algorithm>
#include <bit>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"

namespace profconv::perf_data {
namespace {

enum Feature {
  kBuildIds = 2,
  kHostName = 3,
  kKernelRelease = 4,
  kPerfVersion = 5,
  kArchitecture = 6,
  kCpuDescription = 8,
  kCommandLine = 11,
  kEventDescriptions = 12,
  kTrace = 18,
  kFolder = 24,
  kClock = 29,
};

constexpr size_t kFileHeaderBytes = 104;
constexpr size_t kPlaceBytes = 16;  // An offset and a size.
constexpr size_t kSmallestAttr = 64;
constexpr size_t kOldNameBytes = 72;
constexpr size_t kMaxSectionBytes = size_t{256} << 20;
constexpr size_t kMaxIds = size_t{1} << 24;  // Events times cpus or threads.
constexpr size_t kMaxHeaderLines = 16;
constexpr size_t kMaxPathBytes = 4096;  // Linux opens no longer path.

absl::Status HeaderError(absl::string_view cause) {
  return InputError(absl::StrCat("the header of the recording is damaged: ", cause));
}

// Reads an offset and a size from `place`, and then that part of the file.
absl::StatusOr<std::string> ReadSection(const RegularFile& file, Cursor& place,
                                        absl::string_view what) {
  const uint64_t offset = place.U64();
  const uint64_t size = place.U64();
  if (size == 0 && place.ok()) return std::string();
  if (!place.ok() || offset > file.size() || size > file.size() - offset || size > kMaxSectionBytes)
    return HeaderError(absl::StrCat(what, " lie outside the file"));
  return file.ReadAt(offset, size);
}

}  // namespace

Header Header::Begin(absl::string_view start) {
  Header header;
  header.swapped =
      absl::StartsWith(start, "PERFILE2") != (std::endian::native == std::endian::little);
  header.is_stream =
      Cursor(absl::ClippedSubstr(start, 8), header.swapped).U64() == kStreamHeaderBytes;
  return header;
}

absl::Status Header::ReadSections(const RegularFile& file) {
  ASSIGN_OR_RETURN(const std::string top, file.ReadAt(0, kFileHeaderBytes));
  if (top.size() < kFileHeaderBytes) return HeaderError("the file ends inside it");
  Cursor cursor(top, swapped);
  cursor.Words(2);
  const uint64_t entry_size = cursor.U64();
  ASSIGN_OR_RETURN(const std::string entries, ReadSection(file, cursor, "its events"));
  RETURN_IF_ERROR(ReadEvents(file, entries, entry_size));
  data_offset = cursor.U64();
  data_size = cursor.U64();
  if (data_offset > file.size()) return HeaderError("its data lie outside the file");
  const std::string old_names = ReadSection(file, cursor, "").value_or("");
  for (Cursor names(old_names, swapped); names.rest().size() >= kOldNameBytes;)
    AddOldName({names.Bytes(kOldNameBytes), swapped});

  uint64_t features = cursor.U64();
  // A 32-bit big-endian machine has the halves the other way round. All write their host name.
  if ((features >> kHostName & 1) == 0 && (features >> (32 + kHostName) & 1) != 0)
    features = std::rotl(features, 32);
  has_trace = (features >> kTrace & 1) != 0;
  is_folder = (features >> kFolder & 1) != 0;
  unfinished = data_size == 0;
  cut_short = data_size > file.size() - data_offset;
  if (!unfinished && !cut_short) return ReadFeatures(file, features);
  data_size = file.size() - data_offset;
  return absl::OkStatus();
}

absl::Status Header::ReadEvents(const RegularFile& file, absl::string_view entries,
                                uint64_t entry_size) {
  if (entry_size < kSmallestAttr + kPlaceBytes || entries.size() < entry_size)
    return HeaderError("it lists no event");
  uint64_t id_bytes = 0;
  for (Cursor cursor(entries, swapped); cursor.rest().size() >= entry_size;) {
    const absl::string_view attr = cursor.Bytes(entry_size - kPlaceBytes);
    ASSIGN_OR_RETURN(const std::string ids, ReadSection(file, cursor, "the ids of an event"));
    if ((id_bytes += ids.size()) > file.size()) return HeaderError("the ids of its events overlap");
    RETURN_IF_ERROR(AddEvent(attr, ids));
  }
  return absl::OkStatus();
}

absl::Status Header::ReadFeatures(const RegularFile& file, uint64_t present) {
  ASSIGN_OR_RETURN(const std::string table,
                   file.ReadAt(data_offset + data_size, kPlaceBytes * std::popcount(present)));
  Cursor places(table, swapped);
  for (int number = 0; number <= kClock; ++number) {
    if ((present >> number & 1) == 0) continue;
    Cursor place(places.Bytes(kPlaceBytes), swapped);
    if (number < kBuildIds || (number > kEventDescriptions && number != kClock)) continue;
    const absl::StatusOr<std::string> content = ReadSection(file, place, "");
    if (content.ok()) AddFeature(number, {*content, swapped});
    cut_short |= !content.ok();
  }
  return absl::OkStatus();
}

absl::Status Header::AddEvent(absl::string_view attr, absl::string_view ids) {
  if (events.size() + 1 >= kMaxSampleTypes || event_of_id_.size() > kMaxIds)
    return InputError("the recording has too many events");
  for (Cursor cursor(ids, swapped); cursor.rest().size() >= 8;)
    event_of_id_[cursor.U64()] = static_cast<int>(events.size());
  Event& event = events.emplace_back(Event::Parse(attr, swapped));
  // That is how perf names the events of an old stream. Users of a killed file typed no "H".
  if (is_stream) event.modifiers += event.guest_modifiers;
  return absl::OkStatus();
}

absl::Status Header::Absorb(const Record& record) {
  Cursor body(record.body, swapped);
  if (record.type == kAttr) {
    Cursor start = body;
    start.U32();
    const absl::string_view attr = body.Bytes(std::max<size_t>(start.U32(), kSmallestAttr));
    return body.ok() ? AddEvent(attr, body.rest()) : HeaderError("an event is cut short");
  }
  if (record.type == kFeature) {
    const uint64_t number = body.U64();
    AddFeature(number, body);
  }
  if (record.type == kEventUpdate) {
    constexpr uint64_t kUpdatesName = 2;
    const bool is_name = body.U64() == kUpdatesName;
    const int index = EventWithId(body.U64());
    if (is_name && index >= 0) events[index].given_name = std::string(body.Text());
  }
  if (record.type == kEventType) AddOldName(body);
  if (record.type == kBuildId) AddBuildId(record.misc, body);
  has_trace |= record.type == kAuxtraceInfo;
  return absl::OkStatus();
}

void Header::AddFeature(uint64_t number, Cursor content) {
  const auto add_line = [&](absl::string_view key, absl::string_view value) {
    if (lines.size() < kMaxHeaderLines)
      lines.push_back(absl::StrCat("# ", key, " : ", OneLine(value)));
    return std::string(value);
  };
  if (number == kHostName) host_name = add_line("hostname", content.SizedText());
  if (number == kKernelRelease) kernel_release = add_line("os release", content.SizedText());
  if (number == kPerfVersion) add_line("perf version", content.SizedText());
  if (number == kArchitecture) architecture = add_line("arch", content.SizedText());
  if (number == kCpuDescription) add_line("cpudesc", content.SizedText());
  if (number == kEventDescriptions) AddNames(content);
  if (number == kClock) {
    content.U64();  // The version, and the clock's id.
    const uint64_t since_epoch = content.U64();
    const uint64_t on_clock = content.U64();
    if (content.ok() && on_clock <= since_epoch && since_epoch <= INT64_MAX)
      clock_origin = since_epoch - on_clock;
  }
  if (number == kCommandLine) {
    std::string command;
    for (uint32_t count = content.U32(); count > 0 && content.ok(); --count)
      absl::StrAppend(&command, command.empty() ? "" : " ", content.SizedText());
    add_line("cmdline", command);
  }
  while (number == kBuildIds && !content.rest().empty()) {
    content.U32();
    const uint16_t misc = content.U16();
    const uint64_t size = content.U16();
    AddBuildId(misc, {content.Bytes(size - 8), swapped});
  }
}

void Header::AddNames(Cursor descriptions) {
  const uint32_t count = descriptions.U32();
  const uint32_t attr_size = descriptions.U32();
  for (uint32_t position = 0; position < count; ++position) {
    descriptions.Bytes(attr_size);
    const uint32_t id_count = descriptions.U32();
    const absl::string_view name = descriptions.SizedText();
    Cursor ids(descriptions.Words(id_count), swapped);
    if (!descriptions.ok()) return;
    const size_t index = id_count > 0 ? EventWithId(ids.U64()) : int64_t{position};
    if (index < events.size()) events[index].given_name = std::string(name);
  }
}

// Before Linux 3.11, tracepoints were named by their config.
void Header::AddOldName(Cursor entry) {
  constexpr uint32_t kTracepoint = 2;
  const uint64_t config = entry.U64();
  const absl::string_view name = entry.Text();
  for (Event& event : events) {
    if (event.type == kTracepoint && event.config == config && event.given_name.empty())
      event.given_name = std::string(name);
  }
}

void Header::AddBuildId(uint16_t misc, Cursor entry) {
  constexpr uint16_t kHasSize = 1 << 15;
  entry.U32();  // pid
  absl::string_view id = entry.Bytes(20);
  const absl::string_view size = entry.Bytes(4);
  const absl::string_view path = entry.Text();
  const CpuMode mode = Record{.misc = misc}.mode();
  if (!entry.ok() || mode == CpuMode::kGuestKernel || mode == CpuMode::kGuestUser) return;
  if (path.size() > kMaxPathBytes) return;
  if ((misc & kHasSize) != 0) id = id.substr(0, static_cast<uint8_t>(size[0]));
  if (id.find_first_not_of('\0') == id.npos) return;
  const std::string hex = absl::BytesToHexString(id);
  // perf lists the kernel under the path of its vmlinux, if it found one.
  if (mode == CpuMode::kKernel &&
      (path == "[kernel.kallsyms]" || absl::StrContains(path, "vmlinux"))) {
    kernel_build_id = hex;
  }
  const auto [known, added] = build_ids_.try_emplace(path, hex);
  if (known->second != hex) known->second.clear();
}

int Header::EventWithId(uint64_t id) const {
  const auto known = event_of_id_.find(id);
  return known != event_of_id_.end() ? known->second : -1;
}

std::string Header::BuildIdOf(absl::string_view path) const {
  const auto known = build_ids_.find(path);
  return known != build_ids_.end() ? known->second : "";
}

}  // namespace profconv::perf_data
