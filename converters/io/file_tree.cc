#include "converters/io/file_tree.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/io/input.h"

namespace profconv {
namespace {

absl::StatusOr<std::vector<std::string>> VisibleNames(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(folder.c_str()), closedir);
  if (stream == nullptr) return SystemError("list", errno);
  std::vector<std::string> names;
  while (true) {
    errno = 0;
    const dirent* entry = readdir(stream.get());  // NOLINT(concurrency-mt-unsafe): its own stream.
    if (entry == nullptr && errno != 0) return SystemError("list", errno);
    if (entry == nullptr) return names;
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
}

bool IsSymbolicLink(const std::string& path) {
  struct stat info {};
  return lstat(path.c_str(), &info) == 0 && S_ISLNK(info.st_mode);
}

}  // namespace

FileFacts Examine(const std::string& path) {
  struct stat info {};
  if ((path == "-" ? fstat(STDIN_FILENO, &info) : stat(path.c_str(), &info)) != 0) return {};
  return {.identity = {info.st_dev, info.st_ino},
          .is_folder = S_ISDIR(info.st_mode),
          .is_regular = S_ISREG(info.st_mode),
          .size = S_ISREG(info.st_mode) ? static_cast<uint64_t>(info.st_size) : 0,
          .modified = {info.st_mtim.tv_sec, info.st_mtim.tv_nsec}};
}

std::vector<TreeEntry> ListTree(const std::string& folder,
                                const std::vector<FileFacts::Identity>& excluded) {
  std::vector<TreeEntry> entries;
  std::vector<std::string> pending{""};
  while (!pending.empty()) {
    const std::string below = std::move(pending.back());
    pending.pop_back();
    const absl::StatusOr<std::vector<std::string>> names = VisibleNames(JoinPaths(folder, below));
    if (!names.ok()) {
      entries.push_back({.path = below, .status = names.status()});
      continue;
    }
    for (const std::string& name : *names) {
      TreeEntry entry{.path = JoinPaths(below, name)};
      const std::string path = JoinPaths(folder, entry.path);
      entry.facts = Examine(path);
      if (entry.facts.exists() &&
          std::find(excluded.begin(), excluded.end(), entry.facts.identity) != excluded.end()) {
        continue;
      }
      if (entry.facts.is_folder) {
        if (!IsSymbolicLink(path)) pending.push_back(entry.path);
        continue;
      }
      // Opening a FIFO that nobody meant to name could wait for ever.
      if (entry.facts.exists() && !entry.facts.is_regular)
        entry.status = InputError("it is not a regular file");
      entries.push_back(std::move(entry));
    }
  }
  std::sort(entries.begin(), entries.end(),
            [](const TreeEntry& a, const TreeEntry& b) { return a.path < b.path; });
  return entries;
}

absl::StatusOr<std::vector<std::string>> ReadPathList(const std::string& path) {
  ASSIGN_OR_RETURN(std::unique_ptr<Source> source, OpenFileSource(path));
  ASSIGN_OR_RETURN(const std::string text,
                   Input(std::move(source)).ReadAll(kMaxMessageBytes, "the list of files"));
  const bool lines = !absl::StrContains(text, '\0');
  std::vector<std::string> paths;
  for (absl::string_view entry : absl::StrSplit(text, lines ? '\n' : '\0')) {
    if (lines && absl::EndsWith(entry, "\r")) entry.remove_suffix(1);
    if (!entry.empty()) paths.emplace_back(entry == "-" ? "./-" : entry);
  }
  return paths;
}

absl::Status MakeFolders(const std::string& path) {
  if (Examine(path + "/").is_folder) return absl::OkStatus();
  for (size_t end = 0; end != path.npos;) {
    end = path.find('/', end + 1);
    if (mkdir(path.substr(0, end).c_str(), 0777) != 0 && errno != EEXIST)
      return SystemError("create the folder", errno);
  }
  return Examine(path + "/").is_folder ? absl::OkStatus()
                                       : SystemError("create the folder", ENOTDIR);
}

std::string JoinPaths(const std::string& folder, const std::string& path) {
  const bool joined = folder.empty() || path.empty() || folder.back() == '/';
  return absl::StrCat(folder, joined ? "" : "/", path);
}

}  // namespace profconv
