// Runs a section's block parsers on all cores.
//
// Blocks are read and parsed side by side. Committing goes in turn, and so does reading from a
// pipe. So there is one profile, built in the order of the input, and neither its content
// nor its memory depends on the number of threads or the size of a block.

#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "converters/plugin/text_reader.h"

namespace profconv {

struct BlockOptions {
  int threads = 0;  // 0 is one for each core.
  // Fits in a core's cache beside the tables. 0 turns the fast path off.
  size_t block_bytes = size_t{256} << 10;

  int ThreadCount() const;
};

class BlockDriver {
 public:
  BlockDriver(SectionReader& section, BlockOptions options);

  // Called before each record that the section is about to read line by line. At intervals, this
  // tries the fast path instead, and reads blocks for as long as their records are ordinary.
  // Returns whether any record was read, or why the input cannot be read. A record that the section
  // refuses sets `section_status`, and the rest of that section is then read line by line.
  absl::StatusOr<bool> Offer(LineReader& lines, absl::Status& section_status);

 private:
  class Run;

  SectionReader& section_;
  BlockOptions options_;
  // An attempt costs about one block of work. The interval doubles after each attempt that stops
  // early, so a text with many unusual records is still read in linear time.
  int64_t interval_;
  int64_t until_attempt_;
};

}  // namespace profconv
