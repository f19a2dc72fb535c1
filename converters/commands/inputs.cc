#include "converters/commands/inputs.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "converters/base/path.h"
#include "converters/base/status.h"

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

std::string MainFileIn(const ReadOptions& read, const std::string& folder) {
  for (const Format& format : read.formats->formats()) {
    const auto* reader = std::get_if<BinaryReader>(&format.reader);
    if (reader == nullptr || !reader->main_file_in) continue;
    if (std::string name = reader->main_file_in(folder, *read.host); !name.empty()) return name;
  }
  return "";
}

// If a folder is one recording, makes `folder` stand for its main file.
bool TakeAsRecording(const ReadOptions& read, InputFile& folder) {
  const std::string name = MainFileIn(read, folder.path);
  if (name.empty()) return false;
  const std::string place =
      folder.place.empty() ? std::string(BaseName(Confined(folder.path))) : folder.place;
  folder = InputFile::At(JoinPaths(folder.path, name));
  if (!place.empty()) folder.place = place;
  return true;
}

class InputFinder {
 public:
  InputFinder(const std::vector<std::string>& outputs, const ReadOptions& read) : read_(read) {
    for (const std::string& output : outputs) {
      const FileFacts facts = Examine(output == "-" ? "/dev/stdout" : output);
      if (facts.exists()) excluded_.push_back(facts.identity);
    }
  }

  // `listed` is whether the path comes from --files-from.
  void Add(const std::string& path, bool listed) {
    InputFile file = InputFile::At(path);
    if (listed) file.place = Confined(path);
    if (!file.facts.is_folder || path == "-" || TakeAsRecording(read_, file))
      return files_.push_back(std::move(file));
    std::vector<TreeEntry> entries = ListTree(path, [&](const TreeEntry& folder) {
      return !IsExcluded(folder) && MainFileIn(read_, JoinPaths(path, folder.path)).empty();
    });
    std::erase_if(entries, [&](const TreeEntry& entry) { return IsExcluded(entry); });
    if (entries.empty()) entries.push_back({.status = InputError("the folder holds no files")});
    for (TreeEntry& entry : entries) {
      files_.push_back({JoinPaths(path, entry.path),
                        JoinPaths(listed ? file.place : "", entry.path), entry.facts,
                        std::move(entry.status)});
      if (entry.facts.is_folder) TakeAsRecording(read_, files_.back());
    }
  }

  std::vector<InputFile> files() && { return std::move(files_); }

 private:
  bool IsExcluded(const TreeEntry& entry) const {
    return std::count(excluded_.begin(), excluded_.end(), entry.facts.identity) > 0;
  }

  const ReadOptions& read_;
  std::vector<FileFacts::Identity> excluded_;
  std::vector<InputFile> files_;
};

}  // namespace

InputFile InputFile::At(const std::string& path) {
  return {.path = path, .place = std::string(BaseName(path)), .facts = Examine(path)};
}

absl::StatusOr<std::vector<InputFile>> FindInputs(const InputList& list,
                                                  const std::vector<std::string>& outputs,
                                                  const ReadOptions& read) {
  if (std::count(list.paths.begin(), list.paths.end(), "-") > (list.files_from == "-" ? 0 : 1))
    return UsageError("standard input can be read only once");
  if (list.paths.empty() && list.files_from.empty()) return std::vector{InputFile::At("-")};
  InputFinder finder(outputs, read);
  for (const std::string& path : list.paths) finder.Add(path, /*listed=*/false);
  if (!list.files_from.empty()) {
    const absl::StatusOr<std::vector<std::string>> paths = ReadPathList(list.files_from);
    RETURN_IF_ERROR(InFile(InputName(list.files_from), paths.status()));
    for (const std::string& path : *paths) finder.Add(path, /*listed=*/true);
  }
  std::vector<InputFile> files = std::move(finder).files();
  if (files.empty()) return InFile(InputName(list.files_from), InputError("it lists no files"));
  return files;
}

InputFile OneInput(const std::string& path, const ReadOptions& read) {
  InputFile file = InputFile::At(path);
  if (file.facts.is_folder) TakeAsRecording(read, file);
  return file;
}

std::string InputName(const std::string& path) { return path == "-" ? "standard input" : path; }
std::string OutputName(const std::string& path) { return path == "-" ? "standard output" : path; }

}  // namespace profconv
