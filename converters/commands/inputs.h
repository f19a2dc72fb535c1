// From what the user names to the files that are read.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/engine/read.h"
#include "converters/io/file_tree.h"

namespace profconv {

struct InputList {
  std::vector<std::string> paths;  // Files and folders. "-" is standard input.
  std::string files_from;          // A file that lists more.
};

struct InputFile {
  static InputFile At(const std::string& path);

  std::string path;
  // Its place in a mirrored tree: the path below its folder, or as it is listed, or else its name.
  std::string place;
  FileFacts facts;
  absl::Status status;  // Why it cannot be read, where that is known already.
  // An input that is no file has one of these, and `path` is only its name in messages.
  std::function<std::unique_ptr<Source>()> open;
  const Profile* profile = nullptr;
};

// With nothing named, standard input. Folders are searched, less the files and folders in
// `outputs`, so that a second run does not read what the first wrote. Finding none is an error.
// A folder that a format claims as one recording is one input.
absl::StatusOr<std::vector<InputFile>> FindInputs(const InputList& list,
                                                  const std::vector<std::string>& outputs,
                                                  const ReadOptions& read);

// The file at `path`, or the main file of the recording that the folder at `path` is.
InputFile OneInput(const std::string& path, const ReadOptions& read);

// What to call an input or an output in a message.
std::string InputName(const std::string& path);
std::string OutputName(const std::string& path);

}  // namespace profconv
