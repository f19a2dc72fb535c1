#include "converters/model/intern/shared_frames.h"

namespace profconv {
namespace {

constexpr uint32_t kJoining = 1U << 31;

}  // namespace

SharedFrames::Id SharedFrames::Lane::AddRow(const Row& row) {
  const Id id = cursor_.Reserve(1);
  cursor_.Advance(1);
  shared_.rows_[id] = row;
  return id;
}

// The mutex is held.
SharedFrames::Id SharedFrames::Lane::IdOfSite(LocationId site) {
  if (site >= shared_.id_of_site_.size()) shared_.id_of_site_.resize(site + 1);
  Id& id = shared_.id_of_site_[site];
  const bool inlined = (shared_.sites_.profile().location(site).marks & ir::INLINED) != 0;
  if (id == 0) id = AddRow({site, inlined ? 1U : 0U, 0, 0});
  return id;
}

SharedFrames::Id SharedFrames::Lane::Intern(Frame frame) {
  const auto low_address = static_cast<uint32_t>(frame.address);
  frame.address -= low_address;
  std::unique_lock lock(shared_.mutex_);
  const Id base = IdOfSite(shared_.sites_.InternFrame(frame));
  lock.unlock();
  return AtAddress(base, low_address);
}

SharedFrames::Id SharedFrames::Lane::JoinInlined(Id caller, Id frame) {
  const Row& host = shared_.rows_[caller];
  const Row& inlined = shared_.rows_[frame];
  if (host.low_address != inlined.low_address) return frame;
  if (const Id known = pairs_.Find(frame | kJoining, caller); known != 0) return known;
  std::unique_lock lock(shared_.mutex_);
  const Location host_site = shared_.sites_.profile().location(host.site);
  Location site = shared_.sites_.profile().location(inlined.site);
  if (site.address != host_site.address) return frame;
  site.mapping = host_site.mapping;
  site.marks |= ir::JOINED;
  const Id base = IdOfSite(shared_.sites_.InternLocation(site));
  lock.unlock();
  const Id joined = AtAddress(base, inlined.low_address);
  return pairs_.FindOrInsert(frame | kJoining, caller, [&] { return joined; });
}

Location SharedFrames::CopySite(LocationId id) {
  std::unique_lock lock(mutex_);
  builder_.status_.Update(sites_.status());
  const Profile& from = sites_.profile();
  const Location site = from.location(id);
  const Function function = from.function(site.function);
  const Frame frame{.name = from.string(function.name),
                    .binary = from.BinaryOf(id),
                    .file = from.string(function.file),
                    .line = site.line,
                    .marks = site.marks,
                    .start_line = function.start_line,
                    .symbol = from.string(function.system_name),
                    .start_column = function.start_column};
  lock.unlock();  // The strings stay where they are.
  Location copy = builder_.LocationOf(frame);
  copy.address = site.address;
  return copy;
}

LocationId SharedFrames::AddLocation(const Row& row) {
  if (row.low_address == 0) return builder_.AppendLocation(CopySite(row.site));
  if (row.site >= copied_.size()) copied_.resize(row.site + 1);
  if (copied_[row.site].function == 0) copied_[row.site] = CopySite(row.site);
  Location location = copied_[row.site];
  location.address += row.low_address;
  return builder_.AppendLocation(location);
}

}  // namespace profconv
