#include "converters/model/intern/shared_frames.h"

#include <tuple>

#include "absl/hash/hash.h"

namespace profconv {
namespace {

constexpr uint32_t kJoining = 1U << 31;

}  // namespace

SharedFrames::Lane::Lane(SharedFrames& shared)
    : shared_(shared),
      pairs_(shared.pairs_),
      by_hash_(shared.by_hash_),
      cursor_(shared.rows_),
      site_cursor_(shared.sites_),
      arena_(shared.NewArena()) {}

SharedFrames::Id SharedFrames::Lane::AddRow(const Row& row) {
  const Id id = cursor_.Reserve(1);
  cursor_.Advance(1);
  shared_.rows_[id] = row;
  return id;
}

SharedFrames::Id SharedFrames::Lane::AddSite(Frame frame) {
  for (absl::string_view* text : {&frame.name, &frame.binary, &frame.file, &frame.symbol}) {
    if (text->empty()) {
      *text = {};
    } else {
      char* const copy = arena_.allocate_object<char>(text->size());
      *text = {copy, text->copy(copy, text->size())};
    }
  }
  const uint32_t site = site_cursor_.Reserve(1);
  site_cursor_.Advance(1);
  shared_.sites_[site] = {arena_.new_object<Frame>(frame), {}};
  return AddRow({site, (frame.marks & ir::INLINED) != 0 ? 1U : 0U, 0, 0});
}

SharedFrames::Id SharedFrames::Lane::InternSite(const Frame& frame) {
  const auto key = std::tie(frame.name, frame.binary, frame.address, frame.file, frame.line,
                            frame.marks, frame.start_line, frame.symbol, frame.start_column);
  // If a different site has this hash, try the next number.
  for (uint64_t hash = absl::HashOf(key);; ++hash) {
    const Id id = by_hash_.FindOrInsert(hash >> 32, hash, [&] { return AddSite(frame); });
    if (shared_.SiteOf(id) == frame) return id;
  }
}

SharedFrames::Id SharedFrames::Lane::Intern(const Frame& whole) {
  Frame site = whole.Reduced(shared_.detail_);
  const auto low_address = static_cast<uint32_t>(site.address);
  site.address -= low_address;
  return AtAddress(InternSite(site), low_address);
}

SharedFrames::Id SharedFrames::Lane::JoinInlined(Id caller, Id frame) {
  const uint32_t low_address = shared_.rows_[frame].low_address;
  if (shared_.rows_[caller].low_address != low_address) return frame;
  if (const Id known = pairs_.Find(frame | kJoining, caller); known != 0) return known;
  const Frame& host = shared_.SiteOf(caller);
  Frame site = shared_.SiteOf(frame);
  if (site.address != host.address) return frame;
  site.binary = host.binary;
  site.marks |= ir::JOINED;
  const Id joined = AtAddress(InternSite(site), low_address);
  return pairs_.FindOrInsert(frame | kJoining, caller, [&] { return joined; });
}

std::pmr::memory_resource* SharedFrames::NewArena() {
  const std::lock_guard lock(mutex_);
  return &arenas_.emplace_back(&memory_);
}

LocationId SharedFrames::AddLocation(const Row& row) {
  Site& site = sites_[row.site];
  if (site.location.function == 0) {
    site.location = builder_.LocationOf(*site.frame);
    site.location.address = site.frame->address;
  }
  Location location = site.location;
  location.address += row.low_address;
  return builder_.AppendLocation(location);
}

}  // namespace profconv
