// The contract between a format and the rest of the program. docs/dev/adding-a-format.md is the
// guide.
//
// Readers and writers never print or exit, and reach other files only through the Host.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "converters/plugin/options.h"
#include "converters/plugin/reader.h"
#include "converters/plugin/text_reader.h"
#include "converters/plugin/writer.h"

namespace profconv {

struct Format {
  bool can_read() const { return !std::holds_alternative<std::monostate>(reader); }
  bool can_write() const { return writer.has_value(); }
  // Whether a path ends in one of input_extensions, before any .gz or .zst.
  bool HasInputExtension(absl::string_view path) const;

  std::string name;
  std::string alias;
  std::string description;
  // Each has its dot. Content decides how an input is read, so its extension only settles a doubt.
  // In a batch, these are replaced by the output's.
  std::vector<std::string> input_extensions;
  // These choose the format for an output file, so no two formats may share one. The first is the
  // usual one.
  std::vector<std::string> output_extensions;
  std::vector<FormatOption> options;
  std::variant<std::monostate, BinaryReader, DocumentReader, JsonReader, TextReader> reader;
  std::optional<Writer> writer;

  // Whether the reader leaves frames as addresses in binaries, for the commands to name.
  bool leaves_addresses = false;
};

}  // namespace profconv
