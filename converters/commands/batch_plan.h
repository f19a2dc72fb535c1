#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/commands/batch.h"
#include "converters/commands/inputs.h"
#include "converters/plugin/format_table.h"

namespace profconv {

// An input of a batch, and the name of its output.
struct PlannedFile {
  std::string output() const { return stem + extension; }
  // For a batch that writes a file for each section: "out/ci-3-lsan.pb.gz".
  std::string OutputOfSection(size_t number, const Format& format) const;

  InputFile input;
  std::string stem;  // The input's place below the batch's folder, without a known extension.
  std::string extension;
};

// It is a usage error if two outputs clash, or if an output would replace an input or the report.
absl::StatusOr<std::vector<PlannedFile>> PlanBatch(std::vector<InputFile> inputs,
                                                   const BatchOptions& batch,
                                                   const OutputFormat& output_format,
                                                   const ReadOptions& read);

}  // namespace profconv
