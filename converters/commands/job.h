// What every command is given, and what it reports.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "converters/commands/built_in_formats.h"
#include "converters/engine/read.h"
#include "converters/model/changes.h"
#include "converters/transforms/transformer.h"

namespace profconv {

// The sum of one sample type.
struct Total {
  std::string type;
  std::string unit;
  std::string value;  // An exact decimal number.
  double amount = 0;  // The same, for rounding.
};

struct Conversion {
  // What is known before the output is written. Moves the diagnostics out of `result`.
  static Conversion Of(ReadResult& result) {
    return {.from = result.format().name, .diagnostics = std::move(result.diagnostics)};
  }

  std::string from;
  std::string to;
  std::vector<Total> totals;  // The default type's is the last.
  Diagnostics diagnostics;
  size_t inputs = 1;               // How many inputs went into the output.
  std::optional<Changes> changes;  // Of a diff, if the writer or the gate needed them.
};

// What became of one input among several, or of one section of an input.
struct Outcome {
  std::string input;
  std::string output;   // In a batch.
  size_t section = 0;   // From 1, in a batch that has a file for each section.
  absl::Status status;  // An error names its file.
  bool up_to_date = false;
  Conversion conversion;
};

// Follows the work as it goes.
class Observer {
 public:
  virtual ~Observer() = default;
  // `bytes` is 0 if the size of an input is not known.
  virtual void Begin(size_t /*files*/, uint64_t /*bytes*/) {}
  // Called on the thread that is about to read `input`.
  virtual void BeginReading(const std::string& /*input*/) {}
  // More bytes have been read, counted before decompression. Any thread may call this at any time.
  virtual void Advance(uint64_t /*bytes*/) {}
  // Called for each of several inputs, in their order. Not called if there is only one input.
  virtual void Conclude(const Outcome& /*outcome*/) {}
  // All inputs have been read, and `output` is about to be written.
  virtual void BeginWriting(const std::string& /*output*/) {}
};

// The flags as the user gave them, for the stamp of an output.
struct GivenFlags {
  std::string of_samples;  // Those that choose and change samples.
  std::string of_output;   // Those that say how to write them, and the version of the program.
};

struct ConvertOptions {
  // The commands set read.detail and read.only_type from what the transforms and the writer need.
  // read.format_options go to the writer too.
  ReadOptions read{.formats = &BuiltInFormats(), .host = &Host::Local()};
  TransformOptions transforms;
  std::string to;  // Empty to go by the output's name.
  std::optional<Compression> compression;
  bool strict = false;      // Fail where lines were skipped or structure was guessed.
  bool keep_going = false;  // Leave inputs that cannot be read out of a merge.
  Observer* observer = nullptr;
  GivenFlags flags;
};

}  // namespace profconv
