// From bytes to a profile: decompression, detection, and the choice of a section.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/engine/block_driver.h"
#include "converters/io/source.h"
#include "converters/plugin/format.h"
#include "converters/plugin/format_table.h"

namespace profconv {

struct ReadOptions {
  const FormatTable* formats = &FormatTable::BuiltIn();
  std::string format;  // Empty to go by the content.
  int section = 0;     // From 1. With 0, the one with the most lines.
  Detail detail = Detail::All();
  GraphOptions graph;
  BlockOptions blocks;
  // The file that the source reads, if it is known. It spares a copy where a tool reads the format.
  std::string path;
};

// One of the profiles in an input.
struct Section {
  const Format* format = nullptr;
  int64_t first_line = 0;  // 0 in a format that has no lines.
  int64_t last_line = 0;
  absl::Status status;  // Why it cannot be read.
};

struct ReadResult {
  Profile profile;  // Valid, and with samples.
  Diagnostics diagnostics;
  std::vector<Section> sections;
  size_t chosen = 0;          // The index of the one that was read.
  uint64_t stored_bytes = 0;  // The size of the input, if it is a file or a pipe.

  const Format& format() const { return *sections[chosen].format; }
};

// Errors carry a line where there is one, but no file name: see InFile().
absl::StatusOr<ReadResult> ReadProfile(std::unique_ptr<Source> source, const ReadOptions& options);

// What every reader's result goes through: validation, the test for samples, and the name of its
// format.
absl::Status Accept(const Section& section, Profile& profile);

}  // namespace profconv
