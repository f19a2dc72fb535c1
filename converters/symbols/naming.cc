#include "converters/symbols/naming.h"

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "converters/base/path.h"
#include "converters/base/status.h"
#include "converters/model/copier.h"
#include "converters/symbols/binary.h"

namespace profconv::symbols {
namespace {

// pprof has no mark for a name that only stands for a binary, such as [libc.so.6].
bool IsNameless(const Profile& profile, const Location& frame) {
  const absl::string_view name = profile.string(profile.function(frame.function).name);
  return name.empty() || (frame.marks & ir::UNRESOLVED) != 0 ||
         name == absl::StrCat("[", BaseName(profile.string(profile.mapping(frame.mapping).file())),
                              "]");
}

class Naming {
 public:
  Naming(const Host& host, int threads, const Profile& profile, Diagnostics& diagnostics)
      : finder_(host), threads_(threads), profile_(profile), diagnostics_(diagnostics) {}

  // `ids` are the nameless frames of one mapping. Returns whether any got a name.
  bool NameFramesOf(MappingId id, absl::Span<const LocationId> ids) {
    const ir::Mapping& mapping = profile_.mapping(id);
    const absl::string_view path = profile_.string(mapping.file());
    const std::unique_ptr<Binary> binary = Open(mapping);
    std::vector<uint64_t> offsets;
    for (const LocationId frame : ids)
      offsets.push_back(profile_.location(frame).address - mapping.memory_start() +
                        mapping.file_offset());
    if (binary != nullptr) binary->Prepare(offsets, threads_);
    size_t named = 0;
    for (size_t i = 0; binary != nullptr && i < ids.size(); ++i) {
      const uint64_t address = profile_.location(ids[i]).address;
      const absl::Span<const SourceFrame> found =
          HasRange(mapping) ? binary->AtOffset(offsets[i])
                            : binary->AtAddress(address + binary->code().base_address());
      if (found.empty()) continue;
      ++named;
      if (result_ == nullptr) result_ = std::make_unique<Rebuild>(profile_);
      for (const SourceFrame& frame : found) {
        Location location = result_->builder.LocationOf(
            FrameOf(frame, &frame == found.data() ? ir::NO_MARK : ir::INLINED));
        location.mapping = result_->copy.CopyMapping(id);
        location.address = address;
        frames_[ids[i]].push_back(result_->builder.InternLocation(location));
      }
    }
    if (named > 0) named_mappings_.push_back(result_->copy.CopyMapping(id));
    if (named > 0 && mapping.build_id() == 0) {
      diagnostics_.Report(Code::kUnverifiedSymbols,
                          "names may be another build's, since the profile has no build id for a "
                          "file that you gave",
                          0, path);
    }
    // A pprof file that is only passed on need not have names.
    if (named * 2 < ids.size() && (finder_.host().has_offers() || !HasRange(mapping))) {
      diagnostics_.Report(Code::kMissingSymbols,
                          "frames have no names, since their binary is missing, stripped or "
                          "another build; pass the right one with --symbols",
                          0, path);
    }
    return named > 0;
  }

  absl::Status Into(Profile& profile) && {
    if (result_ == nullptr) return absl::OkStatus();
    StackMap stacks(profile_);
    const auto step = [&](StackId caller, StackId stack) {
      const auto named = frames_.find(profile_.leaf(stack));
      if (named == frames_.end())
        return result_->builder.Push(caller, result_->copy.CopyLocation(profile_.leaf(stack)));
      for (const LocationId frame : named->second) caller = result_->builder.Push(caller, frame);
      return caller;
    };
    for (SampleId sample = 0; sample < profile_.sample_count(); ++sample)
      result_->Add(sample, stacks.Get(profile_.stack_of(sample), step));
    RETURN_IF_ERROR(result_->Into(profile));
    for (const MappingId id : named_mappings_) profile.mutable_mapping(id).set_has_functions(true);
    return absl::OkStatus();
  }

 private:
  // Otherwise addresses count from the start of the binary, as samply's do.
  static bool HasRange(const ir::Mapping& mapping) { return mapping.memory_limit() != 0; }

  std::unique_ptr<Binary> Open(const ir::Mapping& mapping) const {
    const absl::string_view path = profile_.string(mapping.file());
    std::unique_ptr<ElfFile> file =
        mapping.build_id() != 0
            ? finder_.ByBuildId(path, absl::AsciiStrToLower(profile_.string(mapping.build_id())))
            : finder_.ByName(path);
    if (file == nullptr) return nullptr;
    return std::make_unique<Binary>(finder_, path, std::move(file),
                                    Wanted{.lines = true, .inlines = true});
  }

  const Finder finder_;
  const int threads_;
  const Profile& profile_;
  Diagnostics& diagnostics_;
  std::unique_ptr<Rebuild> result_;  // Made at the first name that is found.
  absl::flat_hash_map<LocationId, std::vector<LocationId>> frames_;  // Outermost first.
  std::vector<MappingId> named_mappings_;
};

}  // namespace

absl::Status NameAddresses(const Host& host, int threads, Profile& profile,
                           Diagnostics& diagnostics) {
  constexpr uint64_t kFirstKernelAddress = uint64_t{1} << 63;
  std::vector<bool> is_candidate(profile.mapping_count());
  for (MappingId id = 1; id < profile.mapping_count(); ++id) {
    const ir::Mapping& mapping = profile.mapping(id);
    // The kernel's addresses have been moved, and one without a build id must be offered.
    is_candidate[id] =
        mapping.memory_start() < kFirstKernelAddress &&
        (mapping.build_id() != 0
             ? !mapping.has_functions() || host.has_offers()
             : mapping.memory_limit() != 0 &&
                   !host.OfferedWithName(BaseName(profile.string(mapping.file()))).empty());
  }
  std::vector<std::vector<LocationId>> nameless(profile.mapping_count());
  for (LocationId id = 1; id < profile.location_count(); ++id) {
    const Location frame = profile.location(id);
    if (is_candidate[frame.mapping] && frame.address != 0 && IsNameless(profile, frame))
      nameless[frame.mapping].push_back(id);
  }
  Naming naming(host, threads, profile, diagnostics);
  // A profile whose main binary is not here is from elsewhere. Unless names are asked for, it stays
  // as it is, whichever libraries this machine happens to share with that one.
  const MappingId most =
      absl::c_max_element(nameless,
                          [](const auto& a, const auto& b) { return a.size() < b.size(); }) -
      nameless.begin();
  if (most == 0 || (!naming.NameFramesOf(most, nameless[most]) && !host.has_offers()))
    return absl::OkStatus();
  for (MappingId id = 1; id < nameless.size(); ++id) {
    if (id != most && !nameless[id].empty()) naming.NameFramesOf(id, nameless[id]);
  }
  return std::move(naming).Into(profile);
}

}  // namespace profconv::symbols
