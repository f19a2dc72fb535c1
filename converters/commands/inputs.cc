#include "converters/commands/inputs.h"

#include <fnmatch.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/base/path.h"
#include "converters/base/status.h"
#include "converters/commands/provenance.h"
#include "converters/io/file_sink.h"

namespace profconv {
namespace {

// `path` without a leading slash, "." or "..", so that it cannot lead out of a folder.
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

bool MatchesAnyGlob(const std::vector<std::string>& patterns, const std::string& path) {
  const std::string name(BaseName(path));
  return std::any_of(patterns.begin(), patterns.end(), [&](const std::string& pattern) {
    const std::string glob(absl::StripSuffix(pattern, "/"));
    return fnmatch(glob.c_str(), (absl::StrContains(glob, '/') ? path : name).c_str(), 0) == 0;
  });
}

class InputFinder {
 public:
  InputFinder(const InputList& list, const ReadOptions& read, FileFacts output)
      : list_(list), read_(read), output_(std::move(output)) {}

  // `listed` is whether the path comes from InputList::files_from.
  void Add(const std::string& path, bool listed) {
    InputFile file = InputFile::At(path);
    if (listed) file.place = Confined(path);
    if (!file.facts.is_folder || path == "-" || TakeAsRecording(read_, file))
      return files_.push_back(std::move(file));
    for (TreeEntry& entry : Search(path)) {
      files_.push_back({JoinPaths(path, entry.path),
                        JoinPaths(listed ? file.place : "", entry.path), entry.facts,
                        std::move(entry.status)});
      if (entry.facts.is_folder) TakeAsRecording(read_, files_.back());
      files_.back().found_in_folder = true;
    }
  }

  std::vector<InputFile> files() && { return std::move(files_); }

 private:
  std::vector<TreeEntry> Search(const std::string& folder) {
    std::vector<TreeEntry> entries = ListTree(folder, [&](const TreeEntry& below) {
      return !IsOutput(below) && !MatchesAnyGlob(list_.exclude, below.path) &&
             MainFileIn(read_, JoinPaths(folder, below.path)).empty();
    });
    const size_t unwanted = std::erase_if(entries, [&](const auto& e) { return !IsWanted(e); });
    std::erase_if(entries, [&](const TreeEntry& entry) { return IsOutput(entry); });
    if (entries.empty()) {
      entries.push_back({.status = InputError(unwanted > 0 ? "the patterns leave no file"
                                                           : "the folder holds no files")});
    }
    return entries;
  }

  bool IsWanted(const TreeEntry& entry) const {
    if (MatchesAnyGlob(list_.exclude, entry.path)) return false;
    // A folder that cannot be listed may hold files that match.
    const bool unlisted = !entry.status.ok() && !entry.facts.exists();
    return list_.include.empty() || unlisted || MatchesAnyGlob(list_.include, entry.path);
  }

  bool IsOutput(const TreeEntry& entry) const {
    // A shell empties the file that standard output goes to before profconv starts.
    return output_.exists() && entry.facts.identity == output_.identity && output_.size == 0;
  }

  const InputList& list_;
  const ReadOptions& read_;
  const FileFacts output_;
  std::vector<InputFile> files_;
};

}  // namespace

InputFile InputFile::At(const std::string& path) {
  return {.path = path, .place = std::string(BaseName(path)), .facts = Examine(path)};
}

absl::StatusOr<std::vector<InputFile>> FindInputs(const InputList& list, const ReadOptions& read,
                                                  Diagnostics& diagnostics,
                                                  const std::string& output) {
  if (std::count(list.paths.begin(), list.paths.end(), "-") > (list.files_from == "-" ? 0 : 1))
    return UsageError("standard input can be read only once");
  if (list.paths.empty() && list.files_from.empty()) return std::vector{InputFile::At("-")};
  InputFinder finder(list, read, ExamineOutput(output));
  for (const std::string& path : list.paths) finder.Add(path, /*listed=*/false);
  if (!list.files_from.empty()) {
    const absl::StatusOr<std::vector<std::string>> paths = ReadPathList(list.files_from);
    RETURN_IF_ERROR(InFile(InputName(list.files_from), paths.status()));
    for (const std::string& path : *paths) finder.Add(path, /*listed=*/true);
  }
  std::vector<InputFile> files = std::move(finder).files();
  if (files.empty()) return InFile(InputName(list.files_from), InputError("this lists no files"));
  for (InputFile& file : files) {
    if (!file.facts.is_regular || file.path == "-") continue;
    if (std::optional<Provenance> made = Provenance::Read(file.path))
      file.made = std::make_shared<Provenance>(*std::move(made));
  }
  const std::string first = files.front().path;
  LeaveOutRepeats(files, diagnostics);
  if (files.empty()) return InFile(FolderOf(first), InputError("the folder holds no profiles"));
  return files;
}

InputPlace PlaceOf(const InputFile& input) {
  InputPlace place{.file = std::string(BaseName(InputName(input.path)))};
  std::string folder = FolderOf(input.path);
  // A path such as "a.txt" or "../a.txt" does not spell its folder's name.
  if (Confined(folder).empty()) {
    const std::unique_ptr<char, decltype(&std::free)> resolved(
        realpath((folder + ".").c_str(), nullptr), std::free);
    if (resolved != nullptr) folder = resolved.get();
  }
  place.dir = std::string(BaseName(Confined(folder)));
  return place;
}

std::string InputName(const std::string& path) { return path == "-" ? "standard input" : path; }
std::string OutputName(const std::string& path) { return path == "-" ? "standard output" : path; }

}  // namespace profconv
