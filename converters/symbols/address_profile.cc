#include "converters/symbols/address_profile.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/path.h"
#include "converters/base/status.h"
#include "converters/common/lines/wrapped_lines.h"
#include "converters/symbols/mapped_binary.h"
#include "converters/text/gap.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::symbols {
namespace {

bool IsAllocator(absl::string_view path) {
  const absl::string_view name = BaseName(path);
  return absl::StartsWith(name, "libjemalloc") || absl::StartsWith(name, "libtcmalloc");
}

}  // namespace

AddressProfile::AddressProfile(const ReadContext& context)
    : context_(context), builder_(context.NewBuilder()) {}

absl::Status AddressProfile::Add(absl::Span<const uint64_t> addresses, Returns returns,
                                 absl::Span<const int64_t> values, LabelSetId labels) {
  if (addresses.size() > kMaxStackFrames)
    return InputError(absl::StrCat("the stack has more than ", kMaxStackFrames, " frames"));
  MemoryBudget& memory = context_.memory;
  Row& row = rows_.emplace_back(
      Row{std::pmr::vector<const Site*>(&memory), {values.begin(), values.end(), &memory}, labels});
  for (const uint64_t address : addresses) {
    const bool is_return =
        address != 0 &&
        (returns == Returns::kAll || (returns == Returns::kAllButLeaf && !row.sites.empty()));
    Site& site = sites_[is_return ? address - 1 : address];
    site.is_return |= is_return;
    row.sites.push_back(&site);
  }
  return memory.Check();
}

void AddressProfile::Name(uint64_t address, const Frame& frame) {
  if (const auto site = sites_.find(address); site != sites_.end())
    site->second.frames = {builder_.InternFrame(frame)};
}

void AddressProfile::ReadMap(LineReader& lines) {
  lines.Advance();
  constexpr size_t kMostOtherLines = 8;  // Between two lines of the map.
  for (size_t ahead = 0; ahead <= kMostOtherLines && lines.Peek(ahead) != nullptr;) {
    // An address with "@" before it is a row of the next profile.
    if (IsBoundary(lines.Text(ahead)) || absl::StrContains(lines.Text(ahead), "@ 0x")) return;
    if (!map_.ReadLine(lines.Text(ahead++))) continue;
    for (; --ahead > 0; lines.Advance()) {
      if (lines.Text().empty()) continue;
      context_.diagnostics.Report(Code::kSkippedLines, "skipped a line inside the memory map",
                                  lines.Peek()->number, lines.Text());
    }
    lines.Advance();
  }
}

LocationId AddressProfile::Intern(const Frame& frame, MappingId mapping) {
  const std::string address = absl::StrCat("0x", absl::Hex(frame.address));
  Location location = builder_.LocationOf(
      frame.name.empty() ? Frame{.name = address, .address = frame.address, .marks = ir::UNRESOLVED}
                         : frame);
  location.mapping = mapping;
  return builder_.InternLocation(location);
}

void AddressProfile::NameSitesIn(const MappedCode& code, Sites::iterator first,
                                 Sites::iterator end) {
  std::vector<uint64_t> returns;
  std::vector<uint64_t> offsets;
  for (auto site = first; site != end; ++site) {
    offsets.push_back(site->first - code.start + code.offset);
    if (site->second.is_return) returns.push_back(site->first + 1);
  }
  const Finder finder(context_.host);
  const Wanted wanted{.lines = builder_.detail().sources, .inlines = true};
  const std::unique_ptr<Binary> binary =
      first != end ? FindMappedBinary(finder, code, returns, wanted) : nullptr;
  if (binary != nullptr) binary->Prepare(offsets, context_.threads);
  if (first != end && binary == nullptr) {
    context_.diagnostics.Report(Code::kMissingSymbols,
                                "frames stay addresses, since their binary is not here or cannot "
                                "be shown to be the same build; pass it with --symbols",
                                0, code.path);
  }
  ir::Mapping mapping;
  mapping.set_memory_start(code.start);
  mapping.set_memory_limit(code.limit);
  mapping.set_file_offset(code.offset);
  mapping.set_has_functions(binary != nullptr);
  MappingId id = 0;
  if (builder_.detail().binaries) {
    mapping.set_file(builder_.InternString(code.path));
    mapping.set_build_id(builder_.InternString(code.build_id));
    id = builder_.InternMapping(mapping);
  }
  for (; first != end; ++first) {
    auto& [address, site] = *first;
    site.in_allocator = IsAllocator(code.path);
    if (!site.frames.empty()) continue;
    const absl::Span<const SourceFrame> found =
        binary != nullptr ? binary->AtOffset(address - code.start + code.offset)
                          : absl::Span<const SourceFrame>();
    for (const SourceFrame& frame : found) {
      Frame named = FrameOf(frame, site.frames.empty() ? ir::NO_MARK : ir::INLINED);
      named.address = address;
      site.frames.push_back(Intern(named, id));
    }
    if (found.empty()) site.frames.push_back(Intern({.address = address}, id));
  }
}

absl::StatusOr<Profile> AddressProfile::Finish(bool of_heap) && {
  uint64_t done = 0;  // A damaged map may have ranges that overlap.
  for (const auto& [start, code] : map_.code()) {
    const auto first = sites_.lower_bound(std::max(start, done));
    done = std::max(code.limit, done);
    NameSitesIn(code, first, sites_.lower_bound(done));
  }
  for (auto& [address, site] : sites_) {
    if (site.frames.empty()) site.frames.push_back(Intern({.address = address}, 0));
  }
  for (const Row& row : rows_) {
    size_t leaf = 0;
    while (of_heap && leaf + 1 < row.sites.size() && row.sites[leaf]->in_allocator) ++leaf;
    StackId stack = 0;
    for (size_t i = row.sites.size(); i-- > leaf;) {
      for (const LocationId frame : row.sites[i]->frames) stack = builder_.Push(stack, frame);
    }
    const SampleId sample = builder_.Sample(stack, row.labels);
    for (size_t type = 0; type < row.values.size(); ++type)
      builder_.Add(sample, static_cast<int>(type), row.values[type]);
  }
  return std::move(builder_).Finish();
}

std::string TakeLineOfAddresses(LineReader& lines) {
  const auto is_part = [](absl::string_view /*so_far*/, absl::string_view next) {
    return ParseAddresses(next).has_value();
  };
  JoinedLines joined = JoinWrapped(lines, 0, is_part, kMaxStackFrames);
  lines.Advance(joined.count);
  return std::move(joined.text);
}

std::optional<std::vector<uint64_t>> ParseAddresses(absl::string_view text) {
  std::vector<uint64_t> addresses;
  for (absl::string_view word; !(word = TakeWord(text)).empty();) {
    const std::optional<uint64_t> address = word == "(nil)" ? 0 : ParseAddress(word);
    if (!address.has_value() || (*address != 0 && !absl::StartsWith(word, "0x")))
      return std::nullopt;
    addresses.push_back(*address);
  }
  return addresses;
}

}  // namespace profconv::symbols
