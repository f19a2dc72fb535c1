// Where binaries and their debug files are looked for. A file is taken only if its build id or its
// checksum shows that it is the right one.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/plugin/host.h"
#include "converters/symbols/elf_file.h"

namespace profconv::symbols {

// Any thread may call the methods. Each gives null if it finds nothing.
class Finder {
 public:
  // `root` is a copy of the recorded machine's files, and `cache` is perf's cache of binaries by
  // build id. The defaults are this machine's own files, and ~/.debug.
  explicit Finder(const Host& host, std::string root = "", std::string cache = "");

  const Host& host() const { return host_; }
  bool has_root() const { return !root_.empty(); }
  // Where a path of the recorded machine is here.
  std::string Rooted(absl::string_view path) const;
  // The path of "elf", "debug", "vdso" or "kallsyms" of a build id in perf's cache.
  std::string Cached(absl::string_view build_id, absl::string_view name) const;

  // Whatever binary is at `path` on this machine.
  std::unique_ptr<ElfFile> Open(const std::string& path) const;
  // The binary with this build id, which was at `path` on the recorded machine. Failing that, its
  // debug file.
  std::unique_ptr<ElfFile> ByBuildId(absl::string_view path, absl::string_view build_id) const;
  // The only binary among the offered files that has the base name of `path`. That is no proof.
  std::unique_ptr<ElfFile> ByName(absl::string_view path) const;
  // The separate debug file, or an unstripped copy, of a binary that was at `path`.
  std::unique_ptr<ElfFile> DebugFileOf(const ElfFile& code, absl::string_view path) const;
  // The file that dwz moved shared DWARF to, given the content of .gnu_debugaltlink.
  std::unique_ptr<ElfFile> SharedDebugFile(absl::string_view link) const;

 private:
  std::unique_ptr<ElfFile> OpenIf(const std::string& path, absl::string_view build_id) const;

  std::vector<std::string> PlacesOfDebugFile(absl::string_view build_id) const;

  const Host& host_;
  std::string root_;
  std::string cache_;
};

}  // namespace profconv::symbols
