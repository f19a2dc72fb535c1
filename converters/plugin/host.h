// The only way for a reader to reach anything but its input: a binary, a debug file, a program.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/io/process.h"
#include "converters/io/regular_file.h"

namespace profconv {

// This base class has no files, programs or variables. Any thread may call the methods.
class Host {
 public:
  // The machine that profconv runs on.
  static const Host& Local();
  // For tests and fuzzers, and for inputs that must not lead to other files.
  static const Host& Empty();

  virtual ~Host() = default;

  virtual absl::StatusOr<RegularFile> Open(const std::string& path) const;
  // All of a file, even of one in /proc, which tells no size. Empty if it cannot be read.
  std::string ReadWhole(const std::string& path) const;
  // Looks for command[0] on PATH, and gives it `input` as its standard input.
  virtual absl::StatusOr<std::unique_ptr<Process>> Start(const std::vector<std::string>& command,
                                                         const RegularFile& input) const;
  // What is at a path, without opening it.
  virtual FileFacts FactsOf(const std::string& path) const;

  // As OriginOfPerfClock() in io/system.h.
  virtual std::optional<int64_t> PerfClockOrigin(std::optional<int> clock_id) const;

  // An environment variable, or the empty text.
  virtual std::string Variable(const std::string& name) const;

  // The files that the user has offered as sources of names, by their build id or their base name.
  virtual bool has_offers() const { return false; }
  virtual std::vector<std::string> OfferedWithBuildId(absl::string_view /*id*/) const { return {}; }
  virtual std::vector<std::string> OfferedWithName(absl::string_view /*name*/) const { return {}; }

  // Of those with the base name of `path`, the one that shares most folders with it. Empty if there
  // is none, or a tie.
  std::string OfferedFor(absl::string_view path) const;

  // The path of a file from a debuginfod server, or the empty text. `name` is for messages.
  enum class Artifact { kBinary, kDebugFile };
  virtual std::string Download(Artifact /*artifact*/, const std::string& /*build_id*/,
                               absl::string_view /*name*/) const {
    return "";
  }
};

}  // namespace profconv
