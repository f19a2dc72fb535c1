// What every command is given, and what it reports.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "converters/commands/built_in_formats.h"
#include "converters/engine/read.h"
#include "converters/report/changes.h"
#include "converters/symbols/offers.h"
#include "converters/transforms/collapse.h"
#include "converters/transforms/filter.h"
#include "converters/transforms/labels.h"

namespace profconv {

// The sum of one sample type.
struct Total {
  std::string type;
  std::string unit;
  std::string value;  // An exact decimal number.
  double amount = 0;  // The same, for rounding.
  ir::SampleType::Role role = ir::SampleType::WEIGHT;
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
  size_t inputs = 1;                       // How many inputs went into the output.
  std::shared_ptr<const Changes> changes;  // Of a diff, if the writer or the gate needed them.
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
  // A file is being fetched from a debuginfod server. `total` is 0 until its size is known.
  virtual void Download(absl::string_view /*name*/, int64_t /*done*/, int64_t /*total*/) {}
  // Called for each of several inputs, in their order. Not called if there is only one input.
  virtual void Conclude(const Outcome& /*outcome*/) {}
  // All inputs have been read, and `output` is about to be written.
  virtual void BeginWriting(const std::string& /*output*/) {}
};

// docs/transforms.md describes each field. A field that is empty or zero does nothing.
struct TransformOptions {
  std::string sample_type;
  std::string type_name;
  std::string type_unit;
  bool demangle = false;
  SampleFilter samples;
  FrameFilter frames;
  bool reverse = false;
  // The keys of the labels that become root frames. Unless this is set, the writer decides.
  std::optional<std::vector<std::string>> group_by;
  std::optional<CollapseOptions> collapse;
  double rate = 0;  // Samples a second, from kLowestRate to kHighestRate.
  std::vector<NewLabel> labels;
  bool short_names = false;
  bool lines = false;
};

inline constexpr double kLowestRate = 1e-3;
inline constexpr double kHighestRate = 1e9;

// The flags as the user gave them, for the stamp of an output.
struct GivenFlags {
  std::string of_samples;  // Those that choose and change samples.
  std::string of_output;   // Those that say how to write them, and the version of the program.
};

struct ConvertOptions {
  // The plan sets read.detail and read.only_type from what the transforms and the writer need.
  ReadOptions read{.formats = &BuiltInFormats(), .host = &Host::Local()};
  TransformOptions transforms;
  std::string to;  // Empty to go by the output's name.
  std::optional<Compression> compression;
  OptionValues write_options;
  bool strict = false;      // Fail where lines were skipped or structure was guessed.
  bool keep_going = false;  // Leave inputs that cannot be read out of a merge.
  Observer* observer = nullptr;
  GivenFlags flags;
  std::shared_ptr<const symbols::OfferingHost> offers;  // OfferSymbols() sets it.
};

}  // namespace profconv
