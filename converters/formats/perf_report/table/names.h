// The names of the frames in one table.

#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"

namespace profconv::perf_report {

// perf cuts a longer name in a tree, but not in a row.
inline constexpr size_t kLongestTreeName = 1023;

inline constexpr uint64_t kPageMask = 0xfff;

using NameId = uint32_t;
inline constexpr NameId kNoName = 0;
inline constexpr NameId kHidden = 1;  // "[not shown]", which perf's "[...]" becomes.

class Names {
 public:
  struct Name {
    std::string text;
    uint32_t marks = 0;    // Bits of ir::Mark.
    uint64_t address = 0;  // Of an unresolved frame.
    std::string binary;    // Empty unless all rows with this name have the same binary.
    bool has_row = false;
  };

  Names();
  // Takes a name as printed, and drops the leading zeros of an address. "f (inlined)" and "f" get
  // different ids, but the same text.
  NameId Intern(absl::string_view printed);

  bool IsInlined(NameId id) const { return brief_[id].inlined; }

  size_t size() const { return names_.size(); }
  Name& operator[](NameId id) { return names_[id]; }
  const Name& operator[](NameId id) const { return names_[id]; }

  // Whether a frame of a tree is the symbol of a row. For unresolved code, the row has an offset in
  // the file and the tree an address in memory, so only the bits within a page are compared.
  bool Same(NameId row, NameId frame) const;

 private:
  // What is asked of every node, kept close together for speed.
  struct Brief {
    uint64_t address = 0;
    bool inlined = false;
  };

  std::deque<Name> names_;
  std::vector<Brief> brief_;
  absl::flat_hash_map<absl::string_view, NameId> ids_[2];  // The second for inlined ones.
};

}  // namespace profconv::perf_report
