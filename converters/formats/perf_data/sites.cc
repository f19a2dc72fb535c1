#include "converters/formats/perf_data/sites.h"

#include <utility>

namespace profconv::perf_data {

SiteId Sites::Resolve(const AddressSpace& space, uint64_t address, bool is_return, uint64_t time) {
  const AddressSpace::Mapping* mapping = space.Find(address);
  if (mapping == nullptr) return kUnknownSite;
  const Image& image = images_[mapping->image];
  // Rubbish in a chain often points at the heap, and would make every such stack a new one.
  Place place{.address = image.kind == Image::Kind::kOther ? 0 : address - mapping->bias,
              .time = time,
              .is_return = is_return};
  if (!image.jit_dump.empty()) {
    std::optional<JitCode>& dump = opened_[mapping->image].dump;
    if (!dump.has_value()) dump = namers_.machine().OpenJitDump(image, namers_.IsLocal()).code;
    place.until = dump->Find(place.address, time).until;
  }
  const uint64_t image_and_kind = uint64_t{mapping->image} << 1 | uint64_t{is_return};
  const auto [known, added] =
      ids_.try_emplace({image_and_kind, place.address, place.until}, sites_.size());
  if (added) {
    sites_.push_back({.image = mapping->image, .executable = mapping->executable, .place = place});
    namers_.Expect(mapping->image, time);
  }
  return known->second;
}

void Sites::GrowRecent() {
  recent_bits_ = kRecentBits;
  recent_.assign(size_t{1} << kRecentBits, {});
}

void Sites::SeekRule(Site& site) {
  site.sought_rule = true;
  const Image& image = images_[site.image];
  Opened& opened = opened_[site.image];
  const bool is_binary = image.kind == Image::Kind::kFile || image.kind == Image::Kind::kVdso;
  if (is_binary && !std::exchange(opened.sought_rules, true)) {
    // The file is opened apart from its namer, which another thread may be loading.
    const Machine& machine = namers_.machine();
    if (auto file = machine.OpenCode(image, namers_.IsLocal()).file) {
      opened.rules =
          std::make_unique<symbols::UnwindRules>(machine.finder(), image.path, std::move(file));
    }
  }
  if (opened.rules != nullptr) site.rule = opened.rules->At(site.place.address);
  if (!opened.dump.has_value()) return;
  std::optional<symbols::UnwindRule> rule =
      opened.dump->RuleAt(site.place.address, site.place.time);
  site.rule = rule.has_value() ? &rules_.emplace_back(*std::move(rule)) : nullptr;
}

}  // namespace profconv::perf_data
