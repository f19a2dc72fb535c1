#include "converters/io/file_tree.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/io/input.h"

namespace profconv {
namespace fs = std::filesystem;

namespace {

int64_t NanosecondsOf(const timespec& time) {
  return std::clamp<int64_t>(time.tv_sec, 0, int64_t{1} << 32) * 1'000'000'000 + time.tv_nsec;
}

FileFacts FactsOf(const struct stat& info) {
  return {.identity = {info.st_dev, info.st_ino},
          .is_folder = S_ISDIR(info.st_mode),
          .is_regular = S_ISREG(info.st_mode),
          .size = S_ISREG(info.st_mode) ? static_cast<uint64_t>(info.st_size) : 0,
          .permissions = info.st_mode & 0777,
          .group = info.st_gid,
          .links = info.st_nlink,
          .modified = NanosecondsOf(info.st_mtim),
          .changed = NanosecondsOf(info.st_ctim)};
}

}  // namespace

FileFacts Examine(const std::string& path) {
  if (path == "-") return Examine(STDIN_FILENO);
  struct stat info {};
  return stat(path.c_str(), &info) == 0 ? FactsOf(info) : FileFacts();
}

FileFacts Examine(int descriptor) {
  struct stat info {};
  return fstat(descriptor, &info) == 0 ? FactsOf(info) : FileFacts();
}

std::vector<TreeEntry> ListTree(const std::string& folder,
                                absl::FunctionRef<bool(const TreeEntry&)> enters) {
  std::vector<TreeEntry> entries;
  std::vector<std::string> pending{""};
  while (!pending.empty()) {
    const std::string below = std::move(pending.back());
    pending.pop_back();
    std::error_code error;
    for (fs::directory_iterator file(JoinPaths(folder, below), error); file != fs::end(file);
         file.increment(error)) {
      const std::string name = file->path().filename();
      if (name[0] == '.') continue;
      TreeEntry entry{JoinPaths(below, name), Examine(file->path())};
      if (std::error_code ignored; entry.facts.is_folder && file->is_symlink(ignored)) continue;
      if (entry.facts.is_folder && enters(entry)) {
        pending.push_back(entry.path);
        continue;
      }
      // Opening a FIFO that nobody meant to name could wait for ever.
      if (entry.facts.exists() && !entry.facts.is_regular)
        entry.status = InputError("it is not a regular file");
      entries.push_back(std::move(entry));
    }
    if (error) entries.push_back({.path = below, .status = SystemError("list", error.value())});
  }
  std::sort(entries.begin(), entries.end(),
            [](const TreeEntry& a, const TreeEntry& b) { return a.path < b.path; });
  return entries;
}

absl::StatusOr<std::vector<std::string>> ReadPathList(const std::string& path) {
  ASSIGN_OR_RETURN(std::unique_ptr<Source> source, OpenFileSource(path));
  MemoryCharge unlimited;
  ASSIGN_OR_RETURN(
      const std::string text,
      Input(std::move(source)).ReadAll(kMaxMessageBytes, "the list of files", unlimited));
  const bool lines = !absl::StrContains(text, '\0');
  std::vector<std::string> paths;
  for (absl::string_view entry : absl::StrSplit(text, lines ? '\n' : '\0')) {
    if (lines && absl::EndsWith(entry, "\r")) entry.remove_suffix(1);
    if (!entry.empty()) paths.emplace_back(entry == "-" ? "./-" : entry);
  }
  return paths;
}

absl::Status MakeFolders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  return error ? SystemError("create the folder", error.value()) : absl::OkStatus();
}

std::string FolderOf(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

std::string JoinPaths(const std::string& folder, const std::string& path) {
  const bool joined = folder.empty() || path.empty() || folder.back() == '/';
  return absl::StrCat(folder, joined ? "" : "/", path);
}

}  // namespace profconv
