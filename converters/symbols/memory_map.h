// The memory map that gperftools and jemalloc put at the end of a profile.
//
//   55d0c81e6000-55d0c81e7000 r-xp 00001000 fe:00 11094382   /srv/orchard      as in /proc/PID/maps
//   00400000-00fcb000: $build/orchard (@1000) 5f3a9c                           offset and build id
//   build=/srv                                                                 a variable

#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"

namespace profconv::symbols {

struct MappedCode {
  uint64_t start = 0;
  uint64_t limit = 0;
  uint64_t offset = 0;
  uint64_t inode = 0;
  std::string path;
  std::string build_id;
};

class MemoryMap {
 public:
  static bool IsHeading(absl::string_view line);

  // False if the line is no line of a map. Memory that holds no code is not kept.
  bool ReadLine(absl::string_view line);

  // By their starts.
  const std::map<uint64_t, MappedCode>& code() const { return code_; }

 private:
  std::string Expanded(absl::string_view path) const;

  std::map<uint64_t, MappedCode> code_;
  absl::flat_hash_map<std::string, std::string> variables_;
};

}  // namespace profconv::symbols
