// What a format is to the rest of the program. Readers and writers never open files, print or exit.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/base/diagnostics.h"
#include "converters/io/input.h"
#include "converters/io/output.h"
#include "converters/model/detail.h"
#include "converters/model/profile.h"
#include "converters/text/gap.h"
#include "converters/text/line_reader.h"

namespace profconv {

// ---- Reading ----

// How sure a reader is that input is its own. The surest wins, and of equals the first in the
// table.
enum class Match {
  kNo,
  kPossible,  // Enough only if the user has named this format.
  kLikely,
  kCertain,
};

// What the text of a perf report does not say. The reader works it out unless it is told.
enum class GraphMode { kAuto, kGraph, kFractal };
enum class GraphOrder { kAuto, kCaller, kCallee };
struct GraphOptions {
  GraphMode mode = GraphMode::kAuto;
  GraphOrder order = GraphOrder::kAuto;
};

struct ReadContext {
  Detail detail;        // For the ProfileBuilder.
  bool forced = false;  // The user has named this format.
  GraphOptions graph;
  Diagnostics& diagnostics;
};

// Reads a format that takes up a whole input, such as a binary one.
struct FileReader {
  // `head` is the first 64 KiB of the input, or all of it.
  std::function<Match(absl::string_view head)> detect;
  std::function<absl::StatusOr<Profile>(Input& input, const ReadContext& context)> read;
};

// The fast path of a text format with many records. Each thread has one. It is only ever a
// short cut: it stops at the first record that is out of the ordinary, which SectionReader then
// reads, and for the others it gives exactly what SectionReader would.
class BlockParser {
 public:
  struct Extent {
    size_t bytes = 0;
    int64_t lines = 0;
    int64_t empty_lines = 0;  // Of those, the ones between records.
  };

  virtual ~BlockParser() = default;
  // The length of the whole records that `text` starts with. More text may follow it.
  virtual size_t WholeRecords(absl::string_view text) const = 0;
  // Takes the leading ordinary records of `block`. Runs beside other parsers' Parse() and Commit(),
  // so it must not look at the section. A line that NeedsRepair() is not ordinary.
  virtual Extent Parse(absl::string_view block) = 0;
  // Adds those records to the section. Runs for one block at a time, in the order of the input.
  virtual absl::Status Commit(int64_t first_line) = 0;
};

// Reads one section of a text: a profile that may have other text around it and inside it.
// Shared code calls Read() at the section's first line. Then it offers each line that is not blank
// to Continues(), and calls Read() again where that says yes, until another section starts.
class SectionReader {
 public:
  virtual ~SectionReader() = default;
  // Reads a record or a block: at least the current line. `gap` is what came before it.
  virtual absl::Status Read(LineReader& lines, const Gap& gap) = 0;
  // Whether the current line starts a further block of this section. It only peeks.
  virtual bool Continues(LineReader& /*lines*/, const Gap& /*gap*/) { return false; }
  // `gap` is what followed the last block. A result with no samples is an error to the caller.
  virtual absl::StatusOr<Profile> Finish(const Gap& gap) = 0;

  // Null if the format has no fast path.
  virtual std::unique_ptr<BlockParser> NewBlockParser() { return nullptr; }
  // Whether this is one screen of a live display, which the next screen replaces.
  virtual bool IsRefresh() const { return false; }
};

struct TextReader {
  // Whether a section starts at the current line, which is not blank. This is asked for every line
  // of a log, so it must say no quickly, and peek a bounded distance.
  std::function<Match(LineReader& lines, const Gap& gap)> detect;
  // `context` outlives the reader.
  std::function<std::unique_ptr<SectionReader>(const ReadContext& context)> open;
};

// Reads a format through another program, which prints it as text. Shared code starts the program.
struct ToolReader {
  // `head` is as for a FileReader.
  std::function<Match(absl::string_view head)> detect;
  // A program on PATH and its arguments. Its standard input is the whole input, as a regular file.
  std::function<std::vector<std::string>(absl::string_view head)> command;
  // The name of the format that it prints.
  std::string prints;
  // Judges what the program wrote to standard error, where it ended with success.
  std::function<absl::Status(absl::string_view messages, Diagnostics& diagnostics)> review;
  // What the user can do where the program is missing or fails.
  std::string advice;
};

// ---- Writing ----

struct WriteContext {
  // Whether a format that has no place for the comm label makes it the root frame.
  bool comm_as_root = true;
  // Where a format prunes, the share of the total below which it does, in percent.
  double percent_limit = 0;
  Diagnostics& diagnostics;
};

struct Writer {
  Detail needs;
  bool binary = false;            // Not for a terminal.
  bool for_viewer = false;        // Opened by programs that cannot read zstd.
  bool shows_both_sides = false;  // Of a comparison, so that a diff need not subtract them.
  bool roots_commands = false;    // It makes the comm label the root frame.
  // The profile is valid and has samples. Failures of `out` are the caller's to report.
  std::function<absl::Status(const Profile& profile, const WriteContext& context, Output& out)>
      write;
};

// ---- A format ----

// A reader or writer whose functions are empty is absent.
struct Format {
  bool can_read() const { return file_reader.read || text_reader.open || tool_reader.command; }
  bool can_write() const { return writer.write != nullptr; }

  std::string name;
  std::string alias;
  std::string description;
  std::vector<std::string> extensions;  // Of output files, each with its dot. The first is usual.
  FileReader file_reader;
  TextReader text_reader;
  ToolReader tool_reader;
  Writer writer;
};

}  // namespace profconv
