// The formats that a conversion can choose from, by name and by the name of an output file.

#pragma once

#include <deque>
#include <optional>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/io/compression.h"
#include "converters/plugin/format.h"

namespace profconv {

// A format, and how to compress it.
struct OutputFormat {
  const Writer& writer() const { return *format->writer; }

  const Format* format = nullptr;
  Compression compression = Compression::kNone;
};

class FormatTable {
 public:
  FormatTable() = default;
  explicit FormatTable(std::deque<Format> formats) : formats_(std::move(formats)) {}

  // A usage error if its name or one of its extensions is taken.
  absl::Status Add(Format format);
  const std::deque<Format>& formats() const { return formats_; }

  // These three give usage errors that list the choices. A name may end in .gz or .zst.
  absl::StatusOr<const Format*> FindReader(absl::string_view name) const;
  absl::StatusOr<const Format*> FindWriter(absl::string_view name) const;
  // What to write to `path` ("-" for standard output), where `name` and `compression` override
  // what the path says. Standard output with no name gets folded stacks.
  absl::StatusOr<OutputFormat> ChooseOutput(absl::string_view path, absl::string_view name,
                                            std::optional<Compression> compression) const;

  // The options of all formats, each once.
  std::vector<const FormatOption*> Options() const;
  // A usage error if a value is for no option, or is one that its option does not take.
  absl::Status CheckOptions(const OptionValues& values) const;

 private:
  const Format* Find(absl::string_view name) const;
  const Format* FindByExtension(absl::string_view path) const;

  std::deque<Format> formats_;
};

}  // namespace profconv
