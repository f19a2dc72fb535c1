// What every reader is given, and the three kinds of reader that take a whole input.

#pragma once

#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/base/diagnostics.h"
#include "converters/base/memory_budget.h"
#include "converters/io/input.h"
#include "converters/model/builder.h"
#include "converters/plugin/claims.h"
#include "converters/plugin/host.h"
#include "converters/plugin/options.h"
#include "converters/text/json_outline.h"

namespace profconv {

// How sure a reader is that an input is in its format. The surest reader wins, and of equally sure
// ones the first in the table.
enum class Match {
  kNo,
  kPossible,  // Enough only if the user has named this format.
  kLikely,
  kCertain,
};

// What a reader of a whole input can ask of the engine.
class ReadEngine {
 public:
  virtual ~ReadEngine() = default;
  // For an input that holds several profiles: takes one, with the diagnostics and claims made so
  // far. The reader returns its last profile as usual.
  virtual void EndSection(Profile profile) = 0;
  // Reads `text` as the text format of this name, such as what another program has printed.
  virtual absl::StatusOr<Profile> ReadAs(absl::string_view format, Input& text,
                                         Diagnostics& diagnostics) = 0;
};

struct ReadContext {
  // A builder that keeps the detail that is wanted, and charges the budget.
  ProfileBuilder NewBuilder() const { return ProfileBuilder(detail, &memory); }

  Detail detail;
  bool forced = false;  // The user has named this format with --from.
  bool named = false;   // Or by the extension of the file.
  int threads = 1;      // How many the reader may keep busy.
  std::string path;     // Of the input, if that is a file. Its neighbours are opened with `host`.
  // If set, only one sample type will be used: the one that this name selects, or with no name the
  // default. A reader of many types may then sum each of the others into a single sample.
  std::optional<std::string> only_type;
  const OptionValues& options;
  Diagnostics& diagnostics;
  Claims& claims;
  MemoryBudget& memory;
  const Host& host;
  ReadEngine* engine = nullptr;  // Null for a TextReader.
};

using ReadFunction =
    std::function<absl::StatusOr<Profile>(Input& input, const ReadContext& context)>;

// Gets the bytes after decompression, with nothing else done to them. For random access, it calls
// RegularFile::Of(input) before it reads anything.
struct BinaryReader {
  // `head` is the first 64 KiB of the input, or all of it.
  std::function<Match(absl::string_view head)> detect;
  ReadFunction read;
  // Optional, for a format that can be a folder of files. If `folder` is one such recording, the
  // name of the file in it to read. Otherwise the empty text.
  std::function<std::string(const std::string& folder, const Host& host)> main_file_in;
};

// Gets a whole text, such as XML, in UTF-8 with no byte order mark. Pastes are not repaired.
struct DocumentReader {
  std::function<Match(absl::string_view head)> detect;
  ReadFunction read;
};

// Gets a JSON text, which common/json/ parses. JSON that no reader claims is refused by the engine.
struct JsonReader {
  // The outline is that of the first 64 KiB.
  std::function<Match(const json::Outline& outline)> detect;
  ReadFunction read;
};

}  // namespace profconv
