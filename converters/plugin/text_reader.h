// Readers of text that may be pasted, or lie anywhere inside a log.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/plugin/reader.h"
#include "converters/text/gap.h"
#include "converters/text/line_reader.h"

namespace profconv {

// The fast path of a text format with many records. Each block in flight has a parser. A parser
// stops at the first record that is out of the ordinary, which the SectionReader then reads. For
// the other records it gives exactly what the SectionReader would.
class BlockParser {
 public:
  struct Extent {
    size_t bytes = 0;
    int64_t lines = 0;
    int64_t empty_lines = 0;  // Of those lines, the ones between records.
  };

  virtual ~BlockParser() = default;
  // One more parser, which shares what this one learns. It may be asked for at any time.
  virtual std::unique_ptr<BlockParser> NewSibling() const = 0;
  // The length of the whole records that `text` starts with. More text may follow it.
  virtual size_t WholeRecords(absl::string_view text) const = 0;
  // Takes the leading ordinary records of `block`. Runs beside other parsers' Parse() and Commit(),
  // so it may look at the section only through a StackBatch and a FrameBatch. A line that
  // NeedsRepair() is not ordinary.
  virtual Extent Parse(absl::string_view block) = 0;
  // Adds those records to the section. Runs for one block at a time, in the order of the input.
  virtual absl::Status Commit(int64_t first_line) = 0;
};

// Reads one section of a text: a profile that may have other text around it and inside it.
//
// The engine calls Read() at the section's first line. Then it offers each line that is not blank
// to Continues(), before any detector sees the line and before it is taken for a prompt or a
// comment. Where Continues() says yes, Read() is called again. Lines that no reader takes make up
// the Gap, and the engine counts them in a diagnostic. A reader that passes a line itself, without
// understanding it, must report that line.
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

// For TextReader::open.
template <typename Reader>
std::unique_ptr<SectionReader> OpenSectionWith(const ReadContext& context) {
  return std::make_unique<Reader>(context);
}

struct TextReader {
  // Whether a section starts at the current line, which is not blank. It peeks a bounded distance.
  std::function<Match(LineReader& lines, const Gap& gap)> detect;
  // `context` outlives the reader.
  std::function<std::unique_ptr<SectionReader>(const ReadContext& context)> open;
  // Optional: a test of a few bytes that every first line of a section passes. Each line of a log
  // is shown to every format, and `detect` is called only where this says yes. The line is not
  // empty, and has no blanks at either end.
  bool (*may_start)(absl::string_view trimmed_line) = nullptr;
  // Optional, for a format whose lines can start with or hold any name: whether a line is a whole
  // record as it stands. Such a line is repaired only if the text around it shows the damage.
  bool (*is_record)(absl::string_view line) = nullptr;
  // The kinds of repair that must not touch the lines of a section, since the format itself prints
  // what looks like that damage.
  Repairs unwanted_repairs;
  // Whether the reader keeps nothing of a record but what it gives to its builder. Otherwise the
  // engine charges the budget for each line, as a row of the reader's tables.
  bool streams = false;
  // Crashes print this format into logs, so its section is the default only if no other kind is
  // there.
  bool incidental = false;
  // For a format that has a binary layout as well. Its `detect` decides between the two.
  std::optional<BinaryReader> binary;

  // Optional: every line that `may_start` accepts starts with one of `first_bytes`, or ends with
  // one of `last_bytes`. The engine looks up these two bytes of a line to choose which formats to
  // ask.
  absl::string_view first_bytes;
  absl::string_view last_bytes;
};

}  // namespace profconv
