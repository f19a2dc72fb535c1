// What the file system says about inputs before they are read.

#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace profconv {

struct FileFacts {
  using Identity = std::pair<uint64_t, uint64_t>;  // The device and the inode.

  bool exists() const { return identity != Identity(); }

  Identity identity;
  bool is_folder = false;
  bool is_regular = false;
  uint64_t size = 0;  // 0 unless it is regular.
  uint32_t permissions = 0;
  uint32_t group = 0;
  uint64_t links = 0;
  // In nanoseconds since the Unix epoch. A program can set the first, but not the second, which a
  // rename, a new link or new permissions change too.
  int64_t modified = 0;
  int64_t changed = 0;
};

// Follows symbolic links. "-" is standard input.
FileFacts Examine(const std::string& path);
FileFacts Examine(int descriptor);

struct TreeEntry {
  std::string path;  // From the folder. Empty for the folder itself.
  FileFacts facts;
  absl::Status status;  // Why the entry cannot be opened as a file.
};

// The files at any depth below a folder, sorted, and the folders that cannot be listed. Names that
// start with a dot, and links to folders, are passed over. A folder to which `enters` says no is
// listed in place of its files.
std::vector<TreeEntry> ListTree(const std::string& folder,
                                absl::FunctionRef<bool(const TreeEntry&)> enters);

// The paths in a file, one on each line, or ended by NUL bytes if it has any.
absl::StatusOr<std::vector<std::string>> ReadPathList(const std::string& path);

// Makes a folder and those above it, as far as they are missing.
absl::Status MakeFolders(const std::string& path);

// With its final slash. Empty for a bare name.
std::string FolderOf(const std::string& path);

// With one slash between them.
std::string JoinPaths(const std::string& folder, const std::string& path);

}  // namespace profconv
