// From what the user names to the files that are read.

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/engine/read.h"
#include "converters/io/file_tree.h"
#include "converters/transforms/labels.h"

namespace profconv {

struct Provenance;

struct InputList {
  std::vector<std::string> paths;  // Files and folders. "-" is standard input.
  std::string files_from;          // A file that lists more paths.
  // Shell patterns for the files that are found in folders. A pattern with a slash is matched with
  // the path below the folder, and any other with the name. `exclude` applies to subfolders too.
  std::vector<std::string> include;
  std::vector<std::string> exclude;
};

struct InputFile {
  static InputFile At(const std::string& path);

  std::string path;
  // Where a batch puts its output: the path below the folder that was named, or the path as it is
  // listed, or else the file's name.
  std::string place;
  FileFacts facts;
  absl::Status status;  // Why it cannot be read, where that is known already.
  // An input that is no file has one of these, and `path` is only its name in messages.
  std::function<std::unique_ptr<Source>()> open;
  const Profile* profile = nullptr;
  bool found_in_folder = false;
  std::shared_ptr<const Provenance> made;  // Null unless profconv wrote the file.
};

// If nothing is named, the input is standard input. Folders are searched, and `diagnostics` gets
// a note on each file there that repeats another input. The search passes over `output` if that is
// a folder or an empty file. Finding no file is an error. A folder that a format claims as one
// recording is one input.
absl::StatusOr<std::vector<InputFile>> FindInputs(const InputList& list, const ReadOptions& read,
                                                  Diagnostics& diagnostics,
                                                  const std::string& output = "-");

// The names that {file} and {dir} stand for in a label.
InputPlace PlaceOf(const InputFile& input);

// What to call an input or an output in a message.
std::string InputName(const std::string& path);
std::string OutputName(const std::string& path);

}  // namespace profconv
