#include "converters/commands/inputs.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "converters/base/status.h"
#include "converters/text/words.h"

namespace profconv {
namespace {

// A path less all that could lead out of the folder it is put in.
std::string Confined(absl::string_view path) {
  std::vector<absl::string_view> kept;
  for (const absl::string_view name : absl::StrSplit(path, '/', absl::SkipEmpty())) {
    if (name == "..") {
      if (!kept.empty()) kept.pop_back();
    } else if (name != ".") {
      kept.push_back(name);
    }
  }
  return absl::StrJoin(kept, "/");
}

void AddInput(const std::string& path, bool listed,
              const std::vector<FileFacts::Identity>& excluded, std::vector<InputFile>& files) {
  InputFile file = InputFile::At(path);
  if (listed) file.place = Confined(path);
  if (!file.facts.is_folder || path == "-") return files.push_back(std::move(file));
  std::vector<TreeEntry> entries = ListTree(path, excluded);
  if (entries.empty()) entries.push_back({.status = InputError("the folder holds no files")});
  for (TreeEntry& entry : entries) {
    files.push_back({JoinPaths(path, entry.path), JoinPaths(listed ? file.place : "", entry.path),
                     entry.facts, std::move(entry.status)});
  }
}

}  // namespace

InputFile InputFile::At(const std::string& path) {
  return {.path = path, .place = std::string(BaseName(path)), .facts = Examine(path)};
}

absl::StatusOr<std::vector<InputFile>> FindInputs(const InputList& list,
                                                  const std::vector<std::string>& outputs) {
  if (std::count(list.paths.begin(), list.paths.end(), "-") > (list.files_from == "-" ? 0 : 1))
    return UsageError("standard input can be read only once");
  if (list.paths.empty() && list.files_from.empty()) return std::vector{InputFile::At("-")};
  std::vector<FileFacts::Identity> excluded;
  excluded.reserve(outputs.size());
  for (const std::string& output : outputs)
    excluded.push_back(Examine(output == "-" ? "/dev/stdout" : output).identity);
  std::vector<InputFile> files;
  for (const std::string& path : list.paths) AddInput(path, /*listed=*/false, excluded, files);
  if (!list.files_from.empty()) {
    const absl::StatusOr<std::vector<std::string>> paths = ReadPathList(list.files_from);
    RETURN_IF_ERROR(InFile(InputName(list.files_from), paths.status()));
    for (const std::string& path : *paths) AddInput(path, /*listed=*/true, excluded, files);
  }
  if (files.empty()) return InFile(InputName(list.files_from), InputError("it lists no files"));
  return files;
}

std::string InputName(const std::string& path) { return path == "-" ? "standard input" : path; }
std::string OutputName(const std::string& path) { return path == "-" ? "standard output" : path; }

}  // namespace profconv
