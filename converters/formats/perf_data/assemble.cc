#include "converters/formats/perf_data/assemble.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/in_order.h"
#include "converters/base/limits.h"
#include "converters/base/pages.h"
#include "converters/base/status.h"
#include "converters/common/perf/broken_stacks.h"
#include "converters/common/perf/event_order.h"
#include "converters/common/perf/names.h"
#include "converters/formats/perf_data/unnamed.h"
#include "converters/model/meaning.h"

namespace profconv::perf_data {
namespace {

// What an image's namer says about the image's sites.
struct Answers {
  std::vector<symbols::SourceFrame> frames;
  std::vector<size_t> ends;  // For each site, where its frames end.
  std::vector<bool> certain;
};

class Assembler {
 public:
  Assembler(const Recording& recording, ProfileBuilder builder, const ReadContext& context)
      : recording_(recording),
        builder_(std::move(builder)),
        context_(context),
        runs_(recording.sites.size()),
        unnamed_(recording) {}

  absl::StatusOr<Profile> Run() && {
    AddSampleTypes();
    NameSites();
    unnamed_.Report(context_.diagnostics);
    AddSamples(AddCallers());
    if (too_deep_)
      return InputError("with their inlined frames, the stacks are too deep; pass --no-debug-info");
    ASSIGN_OR_RETURN(Profile profile, std::move(builder_).Finish());
    perf::SetIntervals(samples_of_type_, profile);
    perf::OrderEvents(profile);
    if (const Event& event = recording_.events[recording_.tally.origins()[0].event];
        event.Has(kCallchain) && !event.Has(kUserStack))
      perf::WarnOfBrokenStacks(
          profile, std::accumulate(samples_of_type_.begin(), samples_of_type_.end(), int64_t{0}),
          /*has_chains=*/true, context_.diagnostics);
    return profile;
  }

 private:
  void AddSampleTypes() {
    std::vector<bool> has_samples(recording_.events.size());
    for (const Row& row : recording_.tally.rows())
      has_samples[recording_.tally.origins()[row.origin].event] = true;
    std::vector<int> events = recording_.chosen;
    std::erase_if(events, [&](int event) { return !has_samples[event]; });
    type_of_event_.assign(recording_.events.size(), -1);
    builder_.AddSampleType(kSamplesType, "count");
    absl::flat_hash_map<std::string, int> uses;
    for (const int event : events) {
      const std::string plain = recording_.events[event].Name();
      std::string name = plain;
      // An event that is recorded twice, as in two groups, must not be added to itself.
      while (uses[name] > 0) name = absl::StrCat(plain, "#", ++uses[plain]);
      uses[name] = 1;
      type_of_event_[event] = builder_.AddSampleType(name, perf::UnitOfEvent(plain));
    }
    samples_of_type_.resize(builder_.profile().type_count());
  }

  void NameSites() {
    SetRun(kNotShownSite, {.name = kNotShown});
    SetRun(kUnknownSite, {.name = kUnknown, .marks = ir::UNRESOLVED});
    SetRun(kUnknownKernelSite, {.name = kUnknown, .marks = ir::UNRESOLVED | ir::KERNEL});
    std::vector<std::vector<SiteId>> groups(recording_.images.size());
    for (SiteId site = kFirstMappedSite; site < recording_.sites.size(); ++site)
      groups[recording_.sites[site].image].push_back(site);
    std::erase_if(groups, [](const std::vector<SiteId>& sites) { return sites.empty(); });
    RunInOrder(groups.size(), context_.threads, groups.size() + 1, [&](size_t task) -> CommitStep {
      const std::vector<SiteId>& sites = groups[task];
      std::vector<Place> in_code;
      for (const SiteId site : sites) {
        if (recording_.sites[site].executable) in_code.push_back(recording_.sites[site].place);
      }
      Namer& namer = recording_.namers.Of(recording_.sites[sites[0]].image, in_code);
      namer.Prepare(in_code, context_.threads);
      Answers answers;
      for (const SiteId site : sites) {
        answers.certain.push_back(namer.Name(recording_.sites[site].place, answers.frames));
        answers.ends.push_back(answers.frames.size());
      }
      return [this, &sites, &namer, all = std::move(answers)] {
        AddLocations(sites, namer, all);
        return true;
      };
    });
  }

  void SetRun(SiteId site, const Frame& frame) {
    const auto& used = recording_.tally.stacks().location();
    const std::vector<Row>& rows = recording_.tally.rows();
    if (std::find(used.begin(), used.end(), site) == used.end() &&
        std::none_of(rows.begin(), rows.end(), [&](const Row& row) { return row.leaf == site; })) {
      return;
    }
    runs_[site] = {locations_.size(), locations_.size() + 1};
    locations_.push_back(builder_.InternFrame(frame));
  }

  MappingId MappingOf(const Image& image, const Namer& namer, const Answers& answers) {
    if (!builder_.detail().binaries) return 0;
    ir::Mapping mapping;
    mapping.set_file(builder_.InternString(image.path));
    const bool is_known = !image.id_is_by_path || !image.path_reused;
    mapping.set_build_id(builder_.InternString(!namer.build_id.empty() ? namer.build_id
                                               : is_known              ? image.build_id
                                                                       : ""));
    if (image.kind != Image::Kind::kOther) {
      mapping.set_memory_start(image.start);
      mapping.set_memory_limit(image.end);
    }
    if (image.kind == Image::Kind::kFile) mapping.set_file_offset(image.start);
    // pprof can name a binary that has no names yet, once it is given the file.
    mapping.set_has_functions(image.kind != Image::Kind::kFile ||
                              absl::c_any_of(answers.frames, [](const auto& frame) {
                                return !absl::EndsWith(frame.function, "@plt");
                              }));
    const bool has_lines = std::any_of(answers.frames.begin(), answers.frames.end(),
                                       [](const auto& frame) { return frame.line > 0; });
    mapping.set_has_files(has_lines);
    mapping.set_has_lines(has_lines);
    return builder_.InternMapping(mapping);
  }

  void AddLocations(const std::vector<SiteId>& sites, const Namer& namer, const Answers& answers) {
    const Image& image = recording_.images[recording_.sites[sites[0]].image];
    const MappingId mapping = MappingOf(image, namer, answers);
    const std::string unresolved = perf::UnresolvedName(image.path);
    if (!namer.is_verified && !answers.frames.empty()) {
      context_.diagnostics.Report(Code::kUnverifiedSymbols,
                                  "names may be another build's, since the recording has no build "
                                  "id for a file that you gave; record with --buildid-mmap",
                                  0, image.path);
    }
    size_t next = 0;
    for (size_t index = 0; index < sites.size(); ++index) {
      const SiteId site = sites[index];
      Location location{.mapping = mapping};
      if (image.in_kernel()) location.marks = ir::KERNEL;
      if (builder_.detail().addresses) location.address = recording_.sites[site].place.address;
      runs_[site].first = locations_.size();
      if (next == answers.ends[index]) {
        location.function = builder_.InternFunction({.name = builder_.InternString(unresolved)});
        location.marks |= ir::UNRESOLVED;
        locations_.push_back(builder_.InternLocation(location));
        unnamed_.AddNameless(site, namer.missing_reason);
      } else if (!answers.certain[index]) {
        unnamed_.AddUncertain(site);
      }
      for (; next < answers.ends[index]; ++next, location.marks |= ir::INLINED) {
        const symbols::SourceFrame& frame = answers.frames[next];
        Location named = builder_.LocationOf(symbols::FrameOf(frame, location.marks));
        named.mapping = mapping;
        named.address = location.address;
        locations_.push_back(builder_.InternLocation(named));
      }
      runs_[site].second = locations_.size();
    }
  }

  // A stack of the profile, and how many frames it has.
  struct Path {
    StackId stack = 0;
    uint32_t depth = 0;
  };

  Path Extend(Path path, SiteId site) {
    const auto [first, end] = runs_[site];
    path.depth += end - first;
    too_deep_ |= path.depth > kMaxStackFrames || path.stack > kMaxColumnEntries;
    for (size_t at = first; at < end && !too_deep_; ++at)
      path.stack = builder_.Push(path.stack, locations_[at]);
    return path;
  }

  // The path of each of the tally's stacks.
  std::vector<Path> AddCallers() {
    const ir::Stacks& callers = recording_.tally.stacks();
    std::vector<Path> paths(callers.parent_size());
    for (int node = 1; node < callers.parent_size(); ++node)
      paths[node] = Extend(paths[callers.parent(node)], callers.location(node));
    return paths;
  }

  // Whether only the sum of a type is needed. Names that --sample-type may select are kept whole.
  bool IsUnused(int type) const {
    if (!context_.only_type.has_value() || samples_of_type_.size() == 2 ||
        perf::IsHybridPart(builder_.profile().type_name(type)))
      return false;
    const std::string& wanted = *context_.only_type;
    return wanted.empty() ? type > 1
                          : !absl::StartsWith(builder_.profile().type_name(type), wanted);
  }

  // Releases the memory of the tally's rows as it goes, so they cannot be read again.
  void AddSamples(const std::vector<Path>& callers) {
    std::array<StackId, 32> stacks;  // Of the next rows, whose look-ups then overlap.
    const std::vector<Row>& rows = recording_.tally.rows();
    const std::vector<Tally::Origin>& origins = recording_.tally.origins();
    std::vector<bool> unused(builder_.profile().type_count());
    for (size_t type = 0; type < unused.size(); ++type) unused[type] = IsUnused(type);
    std::vector<std::optional<SampleId>> sums(unused.size());
    for (size_t index = 0; index < rows.size(); ++index) {
      ReleaseItemsBefore(rows.data(), index);
      for (size_t i = 0; index % stacks.size() == 0 && i < stacks.size() && index + i < rows.size();
           ++i) {
        stacks[i] = Extend(callers[rows[index + i].callers], rows[index + i].leaf).stack;
        builder_.PrefetchSample(stacks[i]);
      }
      const Row& row = rows[index];
      const Tally::Origin& origin = origins[row.origin];
      const int type = type_of_event_[origin.event];
      if (type < 0) continue;
      const std::optional<int64_t> time = row.time >= 0 ? std::optional(row.time) : std::nullopt;
      if (unused[type] && !sums[type].has_value()) sums[type] = builder_.Event(0, 0, time);
      const std::optional<SampleId> sum = sums[type];
      const SampleId sample =
          sum.has_value() ? *sum
                          : builder_.Event(stacks[index % stacks.size()], origin.labels, time);
      builder_.Add(sample, 0, row.count);
      samples_of_type_[type] += row.count;
      if (!builder_.Add(sample, type, row.period)) return;
    }
  }

  const Recording& recording_;
  ProfileBuilder builder_;
  const ReadContext& context_;

  std::vector<int> type_of_event_;
  std::vector<int64_t> samples_of_type_;
  std::vector<std::pair<uint32_t, uint32_t>> runs_;  // For each site, its part of:
  std::vector<LocationId> locations_;
  bool too_deep_ = false;
  Unnamed unnamed_;
};

}  // namespace

absl::StatusOr<Profile> Assemble(const Recording& recording, ProfileBuilder builder,
                                 const ReadContext& context) {
  return Assembler(recording, std::move(builder), context).Run();
}

}  // namespace profconv::perf_data
