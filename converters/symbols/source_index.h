// From an address to its source line and the calls that were inlined there, by DWARF.
//
// Nothing is read before it is needed: a unit's functions at the first address in that unit, and a
// function's inlined calls at the first address in that function.

#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "absl/strings/string_view.h"
#include "converters/model/builder.h"
#include "converters/plugin/host.h"
#include "converters/symbols/dwarf_file.h"

namespace profconv::symbols {

// The texts last as long as the object that gave them. What is not known is empty, or 0.
struct SourceFrame {
  absl::string_view function;
  absl::string_view file;
  int64_t line = 0;
  int64_t start_line = 0;    // Of the function.
  absl::string_view symbol;  // If it is mangled.
  absl::string_view
      own_file;  // The function's file, where its symbol does not tell it from others.
};

// As ProfileBuilder takes it, with the given bits of ir::Mark.
Frame FrameOf(const SourceFrame& source, uint32_t marks);

class SourceIndex {
 public:
  // `shared` has what dwz has moved out of `file`, or is null. `host` is asked about the .dwo files
  // of split DWARF, and must outlive the index.
  SourceIndex(std::unique_ptr<DwarfFile> file, std::unique_ptr<DwarfFile> shared, const Host& host);
  // The same index for another thread, or null if there can be none.
  std::unique_ptr<SourceIndex> Sibling() const;
  // Whether the files must stay open.
  bool is_lazy() const { return file_->is_lazy() || (shared_ != nullptr && shared_->is_lazy()); }
  uint64_t size() const { return file_->source().size(); }

  // The offset of the unit that is likely to hold an address, or 0.
  uint64_t GuessUnit(uint64_t address);
  // As Describe(), in a unit that was guessed. False if that does not hold the address.
  bool DescribeIn(uint64_t unit_offset, uint64_t address, std::vector<SourceFrame>& frames);

  // Replaces `frames` with the function that holds the address, whose name is left empty, and then
  // the functions inlined into it, outermost first. Each but the last has the line of its call.
  void Describe(uint64_t address, std::vector<SourceFrame>& frames);

 private:
  struct Range {
    uint64_t start, end;
    Dwarf_Die die;
  };
  // An inlined call. A function's calls are kept in preorder.
  struct Call {
    Dwarf_Die die;
    uint32_t first_range, end_range;
    uint32_t next;  // The first call that is not inside this one.
    bool described = false;
    SourceFrame callee;
    SourceFrame site;
  };
  struct Body {
    int64_t start_line = 0;
    std::vector<Call> calls;
    std::vector<std::pair<uint64_t, uint64_t>> ranges;
  };
  struct Unit {
    Dwarf_Die die;
    std::vector<Range> ranges, functions;
    enum class Listed { kNone, kOutermost, kAll } listed = Listed::kNone;  // Of the functions.
  };

  static void AddRanges(Dwarf_Die die, std::vector<Range>& ranges);
  static void Sort(std::vector<Range>& ranges);
  static const Range* Find(const std::vector<Range>& ranges, uint64_t address);

  void Load(Dwarf_Die entry) const;
  void LoadOrigins(Dwarf_Die entry) const;
  Dwarf_Die DeclarationOf(Dwarf_Die die) const;
  uint64_t ListedUnit(uint64_t address);
  void ListFunctions(Unit& unit, Unit::Listed listed) const;
  const Range* FindFunction(Unit& unit, uint64_t address) const;
  Dwarf_Die WithFunctions(Dwarf_Die unit) const;
  Unit& UnitOf(Dwarf_Die die);
  Body& BodyOf(Dwarf_Die function);
  void DescribeCall(Call& call);
  absl::string_view FileOf(Dwarf_Die& die, unsigned attribute_name);
  absl::string_view PathOf(Dwarf_Die& unit, const char* file);

  const std::unique_ptr<DwarfFile> shared_, file_;
  const Host& host_;
  bool listed_units_ = false;
  std::vector<Range> unit_ranges_;
  // By where the entry or the text is in libdw's memory.
  absl::node_hash_map<const void*, Unit> units_;
  absl::node_hash_map<const void*, Body> bodies_;
  absl::node_hash_map<const void*, std::string> names_;
  absl::node_hash_map<const void*, std::string> paths_;
};

}  // namespace profconv::symbols
