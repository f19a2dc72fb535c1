#include "converters/symbols/lazy_section.h"

#include <algorithm>
#include <cstring>

namespace profconv::symbols {
namespace {

// Enough for a unit's header and its first entry.
constexpr uint64_t kUnitHeadBytes = 2048;

}  // namespace

std::unique_ptr<LazySection> LazySection::Of(const ElfFile& file, uint64_t offset,
                                             absl::Span<char> memory) {
  std::unique_ptr<LazySection> section(new LazySection(file, offset, memory));
  for (uint64_t start = 0; start < memory.size();) {
    section->starts_.push_back(start);
    const uint64_t left = memory.size() - start;
    if (!section->Read(start, start + std::min(left, kUnitHeadBytes))) return nullptr;
    uint32_t length = 0;
    std::memcpy(&length, &memory[start], std::min(left, sizeof length));
    // 64-bit DWARF and runs of tiny units are not worth telling apart, so the rest is one unit.
    const bool is_last = length == UINT32_MAX || section->starts_.size() > memory.size() / 256;
    if (is_last && left > kUnitHeadBytes && !section->Read(start, memory.size())) return nullptr;
    start += is_last ? left : sizeof length + length;
  }
  section->starts_.push_back(memory.size());
  section->loaded_ = std::make_unique<std::once_flag[]>(section->starts_.size());
  return section;
}

bool LazySection::Read(uint64_t start, uint64_t end) const {
  return start >= end || file_.ReadAt(offset_ + start, &memory_[start], end - start);
}

void LazySection::Load(uint64_t offset) {
  if (offset >= memory_.size()) return;
  const size_t unit =
      std::upper_bound(starts_.begin(), starts_.end(), offset) - starts_.begin() - 1;
  // A read fails only if the file has shrunk, which ElfFile::IsUnchanged() then shows.
  std::call_once(loaded_[unit], [&] { Read(starts_[unit] + kUnitHeadBytes, starts_[unit + 1]); });
}

}  // namespace profconv::symbols
