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
#include "converters/transforms/transformer.h"

namespace profconv {

struct Total {
  std::string type;
  std::string unit;
  std::string value;
};

struct Conversion {
  // What is known before the output is written. It takes the diagnostics out of `result`.
  static Conversion Of(ReadResult& result) {
    return {.from = result.format().name, .diagnostics = std::move(result.diagnostics)};
  }

  std::string from;
  std::string to;
  std::vector<Total> totals;  // The default type's is the last.
  Diagnostics diagnostics;
  size_t inputs = 1;  // How many went into the output.
};

// What became of one input among several.
struct Outcome {
  std::string input;
  std::string output;   // In a batch.
  absl::Status status;  // It names its file.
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
  // Of the inputs as they are stored. It may be called from any thread at any time.
  virtual void Advance(uint64_t /*bytes*/) {}
  // Where there are several inputs: once for each, in their order.
  virtual void Conclude(const Outcome& /*outcome*/) {}
  // All is read, and what remains is to write to `output`.
  virtual void BeginWriting(const std::string& /*output*/) {}
};

struct ConvertOptions {
  // Its detail is set from what the transforms and the writer need. Its format options are the
  // writer's too.
  ReadOptions read{.formats = &BuiltInFormats(), .host = &Host::Local()};
  TransformOptions transforms;
  std::string to;  // Empty to go by the output's name.
  std::optional<Compression> compression;
  bool strict = false;      // Fail where lines were skipped or structure was guessed.
  bool keep_going = false;  // Leave inputs that cannot be read out of a merge.
  Observer* observer = nullptr;
};

}  // namespace profconv
