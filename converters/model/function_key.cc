#include "converters/model/function_key.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "converters/base/demangle.h"
#include "converters/base/path.h"

namespace profconv {
namespace {

// Whether a compiler is likely to have inlined code from this file into functions of other files.
bool IsHeader(absl::string_view file) {
  for (const absl::string_view end : {".h", ".hh", ".hpp", ".hxx", ".tcc", ".inc", ".inl", ".rs"}) {
    if (absl::EndsWith(file, end)) return true;
  }
  return absl::StrContains(file, "/include/");
}

// "int, char*" for a symbol that stands for "f(int, char*)". Empty if it has no parameter list.
std::string ParametersOf(absl::string_view symbol) {
  std::string text(symbol);
  if (absl::StartsWith(symbol, "_Z"))
    text = DemangleSymbol(std::string(symbol.substr(0, symbol.find_first_of(".@"))),
                          Parameters::kKept);
  const size_t close = text.rfind(')');
  if (close == text.npos || text.find_first_of(".:", close) != text.npos) return "";
  size_t open = close;
  for (int depth = 1; depth > 0 && open > 0; depth += (text[open] == ')') - (text[open] == '('))
    --open;
  const std::string list = close > open + 1 ? text.substr(open + 1, close - open - 1) : "void";
  return absl::StrContains(text.substr(close), "const") ? list + ", const" : list;
}

// The same for all copies and versions of a binary: "libc" for /lib/libc-2.31.so and libc.so.6.
std::string BinaryStem(absl::string_view file) {
  if (absl::StartsWith(file, "jitted-") ||
      (absl::StartsWith(file, "perf-") && absl::EndsWith(file, ".map")) ||
      absl::StartsWith(file, "[JIT]") || absl::StartsWith(file, "jit-"))
    return "JIT";
  if (absl::StartsWith(file, "[kernel") || absl::StartsWith(file, "vmlinux")) return "kernel";
  const size_t library = file.find(".so");
  if (library == file.npos) return std::string(file);
  file = file.substr(0, library);
  const size_t version = file.find_last_not_of("0123456789.");
  return std::string(version != file.npos && file[version] == '-' ? file.substr(0, version) : file);
}

// The frames that have one key.
struct Variant {
  FunctionKey key;
  bool inlined = false;
  uint32_t sides = 0;  // Bit 1 if it has weight after a change, and bit 0 for any other weight.
  std::string parameters;
  std::vector<LocationId> frames;

  // The parts of its qualifier.
  std::string shown_parameters, shown_source, shown_binary;
};

using Variants = std::vector<Variant*>;

// Variants by the value of one part. The empty text stands for a part that is not known.
struct Classes {
  Classes(const Variants& variants, absl::FunctionRef<std::string(const Variant&)> part_of) {
    for (Variant* variant : variants) by_part[part_of(*variant)].push_back(variant);
    differ = by_part.size() - by_part.count("") > 1;
    if (!differ) by_part = {{"", variants}};
  }

  std::map<std::string, Variants> by_part;
  bool differ = false;  // Otherwise there is one class, as if the part were not known.
};

// Each step splits variants by one part, notes what tells them apart, and hands on each class.

void SplitByBinary(const Variants& variants) {
  const auto stem_of = [](const Variant& variant) { return BinaryStem(variant.key.binary); };
  // The two sides of a comparison may have one program under two names.
  const auto differ_in = [&](uint32_t side) {
    Variants present = variants;
    std::erase_if(present, [&](const Variant* variant) { return (variant->sides & side) == 0; });
    return Classes(present, stem_of).differ;
  };
  const Classes classes(variants, stem_of);
  // A report names the binary of each row, but not those of the callers in its tree.
  if (classes.by_part.contains("") || (!differ_in(1) && !differ_in(2))) return;
  for (const auto& [stem, members] : classes.by_part) {
    absl::string_view shown = members[0]->key.binary;
    for (const Variant* variant : members) {
      if (variant->key.binary != shown) shown = stem;
    }
    for (Variant* variant : members) variant->shown_binary = std::string(shown);
  }
}

void SplitByStart(const Variants& variants) {
  // A declaration and a definition have different lines, so a symbol is the better evidence.
  const Classes lines(variants, [](const Variant& variant) {
    const int64_t line = variant.parameters.empty() ? variant.key.start_line : 0;
    return line > 0 ? absl::StrCat(":", line) : "";
  });
  for (const auto& [line, on_line] : lines.by_part) {
    const Classes columns(on_line, [](const Variant& variant) {
      const FunctionKey& key = variant.key;
      return key.start_column > 0 ? absl::StrCat(":", key.start_line, ":", key.start_column) : "";
    });
    for (const auto& [column, members] : columns.by_part) {
      const std::string& place = column.empty() ? line : column;
      for (Variant* variant : members) {
        std::string& shown = variant->shown_source;
        if (shown.empty() && !place.empty()) shown = std::string(BaseName(variant->key.file));
        shown += place;
      }
      SplitByBinary(members);
    }
  }
}

// For each path, its fewest last names with which no other path ends.
std::map<std::string, std::string> ShortestEnds(const Classes& files) {
  std::vector<std::string> reversed;
  for (const auto& entry : files.by_part)
    reversed.emplace_back(entry.first.rbegin(), entry.first.rend());
  for (std::string& path : reversed) path += '/';
  std::sort(reversed.begin(), reversed.end());
  std::map<std::string, std::string> ends;
  for (size_t i = 0; i < reversed.size(); ++i) {
    const std::string& path = reversed[i];
    size_t shared = 0;
    for (const size_t other : {i - 1, i + 1}) {
      if (other >= reversed.size()) continue;
      const auto end =
          std::mismatch(path.begin(), path.end(), reversed[other].begin(), reversed[other].end());
      shared = std::max<size_t>(shared, end.first - path.begin());
    }
    const size_t kept = std::min(path.find('/', shared), path.size() - 1);
    ends[{path.rbegin() + 1, path.rend()}] = {path.rend() - static_cast<ptrdiff_t>(kept),
                                              path.rend()};
  }
  return ends;
}

void SplitByFile(const Variants& variants) {
  // Each unit that inlines a function may spell the path of its header in another way.
  const bool inlined = std::any_of(variants.begin(), variants.end(),
                                   [](const Variant* variant) { return variant->inlined; });
  const Classes files(variants, [&](const Variant& variant) {
    const absl::string_view file = absl::StripPrefix(variant.key.file, "./");
    return std::string(inlined ? BaseName(file) : file);
  });
  const std::map<std::string, std::string> ends = ShortestEnds(files);
  for (const auto& [file, members] : files.by_part) {
    for (Variant* variant : members) variant->shown_source = ends.at(file);
    SplitByStart(members);
  }
}

void SplitByParameters(const Variants& variants) {
  for (Variant* variant : variants) variant->parameters = ParametersOf(variant->key.symbol);
  const Classes classes(variants, [](const Variant& variant) { return variant.parameters; });
  for (const auto& [parameters, members] : classes.by_part) {
    for (Variant* variant : members) variant->shown_parameters = parameters;
    SplitByFile(members);
  }
}

// For each location, the Variant::sides of the samples that have it in their stack.
std::vector<uint8_t> SidesOfLocations(const Profile& profile, absl::Span<const int> types) {
  std::vector<uint8_t> stacks(profile.stack_count());
  std::vector<bool> is_after(profile.label_set_count());
  for (LabelSetId id = 1; id < is_after.size(); ++id)
    is_after[id] = !profile.LabelText(id, kAfterLabel).empty();
  for (const int type : types) {
    const bool all_after = profile.type(type).role() == ir::SampleType::AFTER;
    for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
      if (profile.value(sample, type) != 0)
        stacks[profile.stack_of(sample)] |=
            all_after || is_after[profile.labels_of(sample)] ? 2 : 1;
    }
  }
  std::vector<uint8_t> locations(profile.location_count());
  for (StackId stack = stacks.size() - 1; stack > 0; --stack) {
    stacks[profile.parent(stack)] |= stacks[stack];
    locations[profile.leaf(stack)] |= stacks[stack];
  }
  return locations;
}

// For each function, the first function that has its name, or 0 if it needs no qualifier. Most
// profiles have no name twice, and this finds that out without a look at their samples.
std::vector<FunctionId> FindNamesakes(const Profile& profile, bool by_binary) {
  std::vector<FunctionId> first(profile.function_count());
  const ir::Functions& table = profile.data().functions();
  const auto is_set = [](auto id) { return id != 0; };
  if (!by_binary && std::none_of(table.file().begin(), table.file().end(), is_set) &&
      std::none_of(table.system_name().begin(), table.system_name().end(), is_set) &&
      std::none_of(table.start_line().begin(), table.start_line().end(), is_set))
    return {};
  absl::flat_hash_map<absl::string_view, FunctionId> by_name;
  by_name.reserve(first.size());
  for (FunctionId id = 1; id < first.size(); ++id) {
    const absl::string_view name = profile.string(table.name(static_cast<int>(id)));
    // Brackets mark what stands in for a function, such as [unknown].
    if (name.empty() || (name.front() == '[' && name.back() == ']')) continue;
    const auto [known, added] = by_name.try_emplace(name, id);
    if (!added) first[id] = first[known->second] = known->second;
  }
  std::vector<MappingId> binaries(by_binary ? first.size() : 0);
  for (LocationId id = 1; by_binary && id < profile.location_count(); ++id) {
    const Location frame = profile.location(id);
    const MappingId other = std::exchange(binaries[frame.function], frame.mapping);
    if (other == 0 || other == frame.mapping || first[frame.function] != 0) continue;
    if (by_name.contains(profile.string(profile.function(frame.function).name)))
      first[frame.function] = frame.function;
  }
  if (std::none_of(first.begin(), first.end(), is_set)) first.clear();
  return first;
}

void Rename(const Variant& variant, Profile& profile) {
  std::string qualifier;
  for (const std::string* part :
       {&variant.shown_parameters, &variant.shown_source, &variant.shown_binary}) {
    if (!part->empty()) absl::StrAppend(&qualifier, qualifier.empty() ? "" : " in ", *part);
  }
  if (qualifier.empty()) return;
  Function function = profile.function(profile.location(variant.frames[0]).function);
  function.name = profile.AddString(absl::StrCat(variant.key.name, " (", qualifier, ")"));
  const FunctionId renamed = profile.AddFunction(function);
  for (const LocationId id : variant.frames) {
    Location frame = profile.location(id);
    frame.function = renamed;
    profile.SetLocation(id, frame);
  }
}

}  // namespace

FunctionKey FunctionKey::Of(const Profile& profile, LocationId frame) {
  const Location location = profile.location(frame);
  const Function function = profile.function(location.function);
  FunctionKey key{.name = profile.string(function.name),
                  .symbol = profile.string(function.system_name),
                  .binary = BaseName(absl::StripSuffix(profile.BinaryOf(frame), " (deleted)"))};
  const absl::string_view file = profile.string(function.file);
  // pprof and older .pcir files have no mark for the file of a line.
  if ((location.marks & ir::FILE_OF_LINE) != 0 ||
      ((location.marks & ir::INLINED) == 0 && IsHeader(file)))
    return key;
  key.file = file;
  key.start_line = function.start_line;
  key.start_column = function.start_column;
  return key;
}

void QualifyNames(Granularity granularity, absl::Span<const int> types, Profile& profile) {
  const std::vector<FunctionId> first = FindNamesakes(profile, granularity.binaries);
  if (first.empty()) return;
  const std::vector<uint8_t> sides = SidesOfLocations(profile, types);
  // Sorted so that namesakes are neighbours.
  std::map<std::tuple<FunctionId, FunctionId, MappingId, uint32_t>, Variant> variants;
  for (LocationId id = 1; id < sides.size(); ++id) {
    const Location frame = profile.location(id);
    if (first[frame.function] == 0 || sides[id] == 0 || (frame.marks & ir::GROUP) != 0) continue;
    Variant& variant = variants[{first[frame.function], frame.function, frame.mapping,
                                 frame.marks & (ir::INLINED | ir::FILE_OF_LINE)}];
    variant.sides |= sides[id];
    variant.frames.push_back(id);
  }
  Variants namesakes;
  for (auto entry = variants.begin(); entry != variants.end();) {
    const FunctionId name = std::get<0>(entry->first);
    for (namesakes.clear(); entry != variants.end() && std::get<0>(entry->first) == name; ++entry) {
      Variant& variant = *namesakes.emplace_back(&entry->second);
      variant.inlined = (std::get<3>(entry->first) & ir::INLINED) != 0;
      variant.key = FunctionKey::Of(profile, variant.frames[0]);
      if (!granularity.parameters) variant.key.symbol = {};
      if (!granularity.binaries) variant.key.binary = {};
      if (!granularity.sources)
        variant.key = {
            .name = variant.key.name, .symbol = variant.key.symbol, .binary = variant.key.binary};
    }
    SplitByParameters(namesakes);
    for (const Variant* variant : namesakes) Rename(*variant, profile);
  }
}

}  // namespace profconv
