#include "converters/symbols/source_index.h"

#include <dwarf.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/path.h"
#include "converters/symbols/demangle.h"

namespace profconv::symbols {
namespace {

// Visits the entries below `root` in preorder. `enter` says whether to go into an entry, and
// `leave` is called after each entry that was gone into.
template <typename Enter, typename Leave>
void Walk(Dwarf_Die root, const Enter& enter, const Leave& leave) {
  std::vector<Dwarf_Die> path;
  Dwarf_Die die;
  bool found = dwarf_child(&root, &die) == 0;
  while (found || !path.empty()) {
    if (!found) {
      die = path.back();
      path.pop_back();
      leave(die);
    } else if (enter(die)) {
      path.push_back(die);
      found = dwarf_child(&path.back(), &die) == 0;
      continue;
    }
    found = dwarf_siblingof(&die, &die) == 0;
  }
}

template <typename Visit>
void ForEachRange(Dwarf_Die die, const Visit& visit) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;) {
    // Linkers give code that they drop the address 0 or 1.
    if (start > 1 && start < end) visit(start, end);
  }
}

// These two also look in the declaration or the abstract function that the entry refers to.
int64_t NumberOf(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  const bool found = dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &value) == 0;
  return found && value <= INT32_MAX ? static_cast<int64_t>(value) : 0;
}

const char* TextOf(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
}

bool MayHoldFunctions(int tag) {
  return tag == DW_TAG_module || tag == DW_TAG_lexical_block || tag == DW_TAG_class_type ||
         tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
}

}  // namespace

Frame FrameOf(const SourceFrame& source, uint32_t marks) {
  Frame frame{.name = source.function,
              .file = source.file,
              .line = source.line,
              .marks = marks,
              .start_line = source.start_line,
              .symbol = source.symbol};
  if (source.own_file.empty()) {
    frame.marks |= ir::FILE_OF_LINE;
  } else if (BaseName(source.file) != BaseName(source.own_file)) {
    frame.file = source.own_file;
    frame.line = 0;
  }
  return frame;
}

SourceIndex::SourceIndex(std::unique_ptr<DwarfFile> file, std::unique_ptr<DwarfFile> shared,
                         const Host& host)
    : shared_(std::move(shared)), file_(std::move(file)), host_(host) {
  if (shared_ != nullptr) dwarf_setalt(file_->handle(), shared_->handle());
}

std::unique_ptr<SourceIndex> SourceIndex::Sibling() const {
  std::unique_ptr<DwarfFile> file = file_->Sibling();
  std::unique_ptr<DwarfFile> shared = shared_ != nullptr ? shared_->Sibling() : nullptr;
  if (file == nullptr || (shared_ != nullptr && shared == nullptr)) return nullptr;
  return std::make_unique<SourceIndex>(std::move(file), std::move(shared), host_);
}

void SourceIndex::Load(Dwarf_Die entry) const {
  file_->Load(entry);
  if (shared_ != nullptr) shared_->Load(entry);
}

// The entries that dwarf_attr_integrate() goes through may be in other units.
void SourceIndex::LoadOrigins(Dwarf_Die entry) const {
  constexpr int kLongestChain = 16;  // As in libdw.
  Dwarf_Attribute link;
  for (int step = 0; step < kLongestChain && is_lazy(); ++step) {
    const Dwarf_CU* unit = entry.cu;
    if ((dwarf_attr(&entry, DW_AT_abstract_origin, &link) == nullptr &&
         dwarf_attr(&entry, DW_AT_specification, &link) == nullptr) ||
        dwarf_formref_die(&link, &entry) == nullptr)
      return;
    if (entry.cu != unit) Load(entry);
  }
}

// The entry that says where a function is written. GCC says that of a lambda only for its class,
// to which the type of its `this` leads.
Dwarf_Die SourceIndex::DeclarationOf(Dwarf_Die die) const {
  constexpr unsigned kSteps[] = {DW_AT_object_pointer, DW_AT_type, DW_AT_type, DW_AT_type,
                                 DW_AT_type};
  Dwarf_Attribute attribute;
  for (const unsigned step : kSteps) {
    if (dwarf_hasattr_integrate(&die, DW_AT_decl_line) != 0) break;
    Dwarf_Die next;
    if (dwarf_formref_die(dwarf_attr_integrate(&die, step, &attribute), &next) == nullptr) break;
    Load(die = next);
    LoadOrigins(die);
  }
  return die;
}

void SourceIndex::AddRanges(Dwarf_Die die, std::vector<Range>& ranges) {
  ForEachRange(die, [&](uint64_t start, uint64_t end) { ranges.push_back({start, end, die}); });
}

void SourceIndex::Sort(std::vector<Range>& ranges) {
  std::stable_sort(ranges.begin(), ranges.end(),
                   [](const Range& a, const Range& b) { return a.start < b.start; });
}

const SourceIndex::Range* SourceIndex::Find(const std::vector<Range>& ranges, uint64_t address) {
  const auto after =
      std::upper_bound(ranges.begin(), ranges.end(), address,
                       [](uint64_t at, const Range& range) { return at < range.start; });
  return after != ranges.begin() && address < after[-1].end ? &after[-1] : nullptr;
}

uint64_t SourceIndex::GuessUnit(uint64_t address) {
  // That needs .debug_aranges, which clang does not write.
  Dwarf_Die die;
  if (dwarf_addrdie(file_->handle(), address, &die) != nullptr) return dwarf_dieoffset(&die);
  return ListedUnit(address);
}

uint64_t SourceIndex::ListedUnit(uint64_t address) {
  Dwarf_Die die;
  if (!std::exchange(listed_units_, true)) {
    for (Dwarf_CU* unit = nullptr;
         dwarf_get_units(file_->handle(), unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
      if (die.addr != nullptr) AddRanges(die, unit_ranges_);
    }
    Sort(unit_ranges_);
  }
  const Range* range = Find(unit_ranges_, address);
  return range != nullptr ? dwarf_dieoffset(&(die = range->die)) : 0;
}

// With -gsplit-dwarf, a unit has only its lines, and names the file that has its functions.
Dwarf_Die SourceIndex::WithFunctions(Dwarf_Die unit) const {
  const char* name = TextOf(unit, DW_AT_dwo_name);
  if (name == nullptr) name = TextOf(unit, DW_AT_GNU_dwo_name);
  if (name == nullptr) return unit;
  // libdw opens that file itself, and checks the unit's id in it.
  const std::string path =
      name[0] == '/'
          ? name
          : absl::StrCat(absl::NullSafeStringView(TextOf(unit, DW_AT_comp_dir)), "/", name);
  const absl::StatusOr<RegularFile> file = host_.Open(path);
  Dwarf_Die split{};
  if (file.ok() && file->size() > 0)
    dwarf_cu_info(unit.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
  return split.addr != nullptr ? split : unit;
}

SourceIndex::Unit& SourceIndex::UnitOf(Dwarf_Die die) {
  const auto [known, added] = units_.try_emplace(die.addr);
  Unit& unit = known->second;
  if (!added) return unit;
  Load(unit.die = die);
  AddRanges(die, unit.ranges);
  Sort(unit.ranges);
  return unit;
}

void SourceIndex::ListFunctions(Unit& unit, Unit::Listed listed) const {
  const bool nested = listed == Unit::Listed::kAll;
  const auto enter = [&](Dwarf_Die& entry) {
    const int tag = dwarf_tag(&entry);
    if (tag != DW_TAG_subprogram)
      return tag == DW_TAG_namespace || (nested && MayHoldFunctions(tag));
    if (dwarf_hasattr(&entry, DW_AT_declaration) != 0) return false;
    AddRanges(entry, unit.functions);
    return nested;  // Lambdas and local classes are inside their function.
  };
  unit.listed = listed;
  unit.functions.clear();
  Walk(WithFunctions(unit.die), enter, [](Dwarf_Die&) {});
  Sort(unit.functions);
}

// Most entries of a unit are members of classes, and compilers seldom put code among those.
const SourceIndex::Range* SourceIndex::FindFunction(Unit& unit, uint64_t address) const {
  if (unit.listed == Unit::Listed::kNone) ListFunctions(unit, Unit::Listed::kOutermost);
  if (unit.listed != Unit::Listed::kAll && Find(unit.functions, address) == nullptr)
    ListFunctions(unit, Unit::Listed::kAll);
  return Find(unit.functions, address);
}

SourceIndex::Body& SourceIndex::BodyOf(Dwarf_Die function) {
  const auto [known, added] = bodies_.try_emplace(function.addr);
  Body& body = known->second;
  if (!added) return body;
  LoadOrigins(function);
  body.start_line = NumberOf(function, DW_AT_decl_line);
  std::vector<size_t> open;
  const auto enter = [&](Dwarf_Die& entry) {
    const int tag = dwarf_tag(&entry);
    if (tag != DW_TAG_inlined_subroutine)
      return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
    open.push_back(body.calls.size());
    Call& call = body.calls.emplace_back();
    call.die = entry;
    call.first_range = body.ranges.size();
    ForEachRange(entry,
                 [&](uint64_t start, uint64_t end) { body.ranges.emplace_back(start, end); });
    call.end_range = body.ranges.size();
    return true;
  };
  Walk(function, enter, [&](Dwarf_Die& entry) {
    if (dwarf_tag(&entry) != DW_TAG_inlined_subroutine) return;
    body.calls[open.back()].next = body.calls.size();
    open.pop_back();
  });
  return body;
}

void SourceIndex::DescribeCall(Call& call) {
  call.described = true;
  LoadOrigins(call.die);
  const char* symbol = TextOf(call.die, DW_AT_linkage_name);
  if (symbol == nullptr) symbol = TextOf(call.die, DW_AT_MIPS_linkage_name);
  if (symbol == nullptr) symbol = TextOf(call.die, DW_AT_name);
  if (symbol != nullptr) {
    const auto [name, added] = names_.try_emplace(symbol);
    if (added) name->second = Demangle(symbol);
    call.callee.function = name->second;
    if (name->second != symbol) call.callee.symbol = symbol;
  }
  Dwarf_Die declaration = DeclarationOf(call.die);
  call.callee.start_line = NumberOf(declaration, DW_AT_decl_line);
  call.callee.own_file = FileOf(declaration, DW_AT_decl_file);
  call.site.line = NumberOf(call.die, DW_AT_call_line);
  call.site.file = FileOf(call.die, DW_AT_call_file);
}

// The attribute is an index into the files of its own unit, which may not be that of `die`.
absl::string_view SourceIndex::FileOf(Dwarf_Die& die, unsigned attribute_name) {
  Dwarf_Attribute attribute;
  Dwarf_Word index = 0;
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr_integrate(&die, attribute_name, &attribute), &index) != 0 ||
      dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) ==
          nullptr ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0)
    return "";
  return PathOf(unit, dwarf_filesrc(files, index, nullptr, nullptr));
}

absl::string_view SourceIndex::PathOf(Dwarf_Die& unit, const char* file) {
  if (file == nullptr) return "";
  if (file[0] == '/') return file;
  const auto [path, added] = paths_.try_emplace(file);
  if (added) {
    const char* compiled_in = TextOf(unit, DW_AT_comp_dir);
    const std::string folder =
        compiled_in != nullptr && compiled_in[0] != '\0' ? absl::StrCat(compiled_in, "/") : "";
    path->second = absl::StartsWith(file, folder) ? file : folder + file;
  }
  return path->second;
}

void SourceIndex::Describe(uint64_t address, std::vector<SourceFrame>& frames) {
  frames.assign(1, {});
  if (!DescribeIn(GuessUnit(address), address, frames))
    DescribeIn(ListedUnit(address), address, frames);
}

bool SourceIndex::DescribeIn(uint64_t unit_offset, uint64_t address,
                             std::vector<SourceFrame>& frames) {
  Dwarf_Die die;
  if (unit_offset == 0 || dwarf_offdie(file_->handle(), unit_offset, &die) == nullptr) return false;
  Unit& unit = UnitOf(die);
  if (Find(unit.ranges, address) == nullptr) return false;
  frames.assign(1, {});
  if (const Range* function = FindFunction(unit, address)) {
    Body& body = BodyOf(function->die);
    frames[0].start_line = body.start_line;
    const auto holds = [&](const std::pair<uint64_t, uint64_t>& range) {
      return range.first <= address && address < range.second;
    };
    for (size_t index = 0, end = body.calls.size(); index < end;) {
      Call& call = body.calls[index];
      const auto ranges = body.ranges.begin();
      if (std::none_of(ranges + call.first_range, ranges + call.end_range, holds)) {
        index = call.next;
        continue;
      }
      if (!call.described) DescribeCall(call);
      frames.back().file = call.site.file;
      frames.back().line = call.site.line;
      frames.push_back(call.callee);
      end = call.next;
      ++index;
    }
  }
  int number = 0;
  if (Dwarf_Line* line = dwarf_getsrc_die(&unit.die, address); dwarf_lineno(line, &number) == 0) {
    frames.back().file = PathOf(unit.die, dwarf_linesrc(line, nullptr, nullptr));
    frames.back().line = std::max(number, 0);
  }
  return true;
}

}  // namespace profconv::symbols
