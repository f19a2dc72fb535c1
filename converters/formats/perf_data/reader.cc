// perf's own file. Numbers are in the byte order of the machine that recorded it.
//
// clang-format off
//   file    = "PERFILE2" 104 attr-size attrs data old-names feature-bits   and those sections
//   stream  = "PERFILE2" 16 record*                    from `perf record -o -`
//   folder  = data data.0 data.1 ...                   from --threads: a file, then bare records
//   section = offset size                              the features' sections follow the data
//   record  = type:u32 misc:u16 size:u16 body
//
//   COMM    pid 7, tid 7, "bakery"
//   MMAP2   pid 7, 0x5000 bytes at 0x55d000, from offset 0x2000 of /usr/bin/bakery
//   SAMPLE  pid 7, tid 7, time, period 250000, chain [user, 0x55d410, 0x55d9c2]
// clang-format on
//
// The steps are: records, time_order, replay (with processes, call_chain and tally), assemble.

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/formats/perf_data/call_chain.h"
#include "converters/formats/perf_data/native.h"
#include "converters/formats/perf_data/through_perf.h"
#include "converters/plugin/format.h"

namespace profconv::perf_data {
namespace {

// A stream tells its events and its machine well within this.
constexpr size_t kStreamPreviewBytes = size_t{1} << 20;
constexpr absl::string_view kFirstVersion = "PERFFILE";

Match Detect(absl::string_view head) {
  const absl::string_view magic = head.substr(0, 8);
  const bool known = magic == "PERFILE2" || magic == "2ELIFREP" || magic == kFirstVersion;
  return known ? Match::kCertain : Match::kNo;
}

std::string MainFileIn(const std::string& folder, const Host& host) {
  const absl::StatusOr<RegularFile> file = host.Open(folder + "/data");
  if (!file.ok()) return "";
  const std::string start = file->ReadAt(0, kStreamHeaderBytes).value_or("");
  if (Detect(start) == Match::kNo) return "";
  Header header = Header::Begin(start);
  const bool is_folder = !header.is_stream && header.ReadSections(*file).ok() && header.is_folder;
  // `perf record --kcore` writes a folder too, with all records in its one file.
  return is_folder || host.Open(folder + "/kcore_dir/kallsyms").ok() ? "data" : "";
}

// The header of a stream, as far as its first bytes give it.
Header PreviewOf(absl::string_view head, MemoryBudget& memory) {
  Header header = Header::Begin(head);
  const std::unique_ptr<Source> source = MemorySource(head.substr(kStreamHeaderBytes));
  RecordStream stream(*source, header.swapped, memory);
  for (Record record; stream.Next(record) && record.type != kSample;) {
    if (!header.Absorb(record).ok()) break;
  }
  return header;
}

// What of the recording only perf can read, or empty.
std::string OnlyForPerf(const Header& header) {
  if (header.has_trace) return "its hardware trace";
  if (!HasForeignStacks(header)) return "";
  return absl::StrCat("its DWARF stacks of ", Quoted(header.architecture));
}

// A path that leads nowhere would silently leave frames without names.
absl::Status CheckOptions(const ReadContext& context) {
  for (const char* option : {"symfs", "buildid-dir"}) {
    const std::string folder(context.options.Text(option));
    if (!folder.empty() && !context.host.FactsOf(folder).is_folder)
      return UsageError(
          absl::StrCat("--", option, " ", Printable(folder), ": there is no such folder"));
  }
  const std::string kallsyms(context.options.Text("kallsyms"));
  if (kallsyms.empty()) return absl::OkStatus();
  absl::Status opened = context.host.Open(kallsyms).status();
  if (opened.ok()) return opened;
  return UsageError(absl::StrCat("--kallsyms ", Printable(kallsyms), ": ", opened.message()));
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  RETURN_IF_ERROR(CheckOptions(context));
  ASSIGN_OR_RETURN(const absl::string_view head, input.Peek(kStreamPreviewBytes));
  if (Detect(head) == Match::kNo) return InputError("the input does not start as perf-data does");
  const bool via_perf = context.options.IsOn("via-perf") || absl::StartsWith(head, kFirstVersion);
  Header header = Header::Begin(head);
  std::string only_for_perf = header.is_stream ? OnlyForPerf(PreviewOf(head, context.memory)) : "";
  if (header.is_stream && only_for_perf.empty() && !via_perf) {
    input.Skip(kStreamHeaderBytes);
    return ReadRecords(input, header, context);
  }

  ASSIGN_OR_RETURN(const RegularFile file, RegularFile::Of(input));
  if (header.is_stream) {
    header.data_offset = kStreamHeaderBytes;
    header.data_size = file.size();
  } else if (const absl::Status read = header.ReadSections(file); !via_perf) {
    RETURN_IF_ERROR(read);
    only_for_perf = OnlyForPerf(header);
  }
  if (via_perf && header.is_folder)
    return InputError("--via-perf cannot read a folder; pipe `perf script` in instead");
  const bool suits_perf = !only_for_perf.empty() && !header.is_folder && !header.unfinished;
  if (via_perf || (suits_perf && HasPerf(file, context.host)))
    return ReadThroughPerf(file, header.is_stream, context);
  if (!only_for_perf.empty()) {
    context.diagnostics.Report(
        Code::kDamagedRecord,
        absl::StrCat("left out ", only_for_perf, ", which only perf can read; put perf on PATH"));
  }
  return ReadRecords(*PartOfFile(file, header.data_offset, header.data_size), header, context);
}

std::vector<FormatOption> Options() {
  constexpr FormatOption::Kind kSwitch = FormatOption::Kind::kSwitch;
  return {{.name = "symfs",
           .help = "A copy of the recorded machine's files, in which to find binaries",
           .choices = {"DIR"}},
          {.name = "kallsyms",
           .help = "A copy of the recorded machine's /proc/kallsyms",
           .choices = {"FILE"}},
          {.name = "buildid-dir",
           .help = "perf's cache of binaries by build id, if not ~/.debug",
           .choices = {"DIR"}},
          {.name = "inlines",
           .help = "Add inlined functions to all stacks of perf.data, not only to DWARF stacks",
           .kind = kSwitch},
          {.name = "no-debug-info",
           .help = "Read perf.data faster, without source lines or inlined functions",
           .kind = kSwitch},
          {.name = "via-perf",
           .help = "Have the `perf script` on PATH read perf.data",
           .kind = kSwitch}};
}

}  // namespace
}  // namespace profconv::perf_data

namespace profconv {

Format PerfDataFormat() {
  return {.name = "perf-data",
          .description = "perf.data, as `perf record` writes it to a file, a pipe or a folder",
          .input_extensions = {".data"},
          .options = perf_data::Options(),
          .reader = BinaryReader{perf_data::Detect, perf_data::Read, perf_data::MainFileIn}};
}

}  // namespace profconv
