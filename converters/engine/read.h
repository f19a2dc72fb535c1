// From bytes to a profile: decompression, detection, and the choice of a section.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/engine/block_driver.h"
#include "converters/io/source.h"
#include "converters/plugin/format_table.h"

namespace profconv {

struct ReadOptions {
  static constexpr int kEverySection = -1;

  const FormatTable* formats = nullptr;
  std::string format;  // Empty to go by the content.
  int section = 0;     // From 1. With 0, the largest.
  Detail detail = Detail::All();
  std::optional<std::string> only_type;  // As in ReadContext.
  OptionValues format_options;
  BlockOptions blocks;
  const Host* host = &Host::Empty();
  std::string path;  // Of the file that the source reads, if there is one.
};

// One of the profiles in an input.
struct Section {
  const Format* format = nullptr;
  int64_t first_line = 0;  // 0 in a format that has no lines.
  int64_t last_line = 0;
  absl::Status status;  // Why it cannot be read.
};

struct ReadResult {
  // What was read of a section other than the chosen one.
  struct Other {
    size_t index = 0;
    Profile profile;
    Diagnostics diagnostics;
  };

  const Format& format() const { return *sections[chosen].format; }

  Profile profile;  // Valid, and with samples.
  Diagnostics diagnostics;
  std::vector<Section> sections;
  size_t chosen = 0;  // The index of the section that `profile` is.
  // With kEverySection, the first section that can be read is chosen, and these are the rest.
  std::vector<Other> others;
};

// Errors carry a line where there is one, but no file name: see InFile().
absl::StatusOr<ReadResult> ReadProfile(std::unique_ptr<Source> source, const ReadOptions& options,
                                       MemoryBudget& memory);

}  // namespace profconv
