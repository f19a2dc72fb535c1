#include "converters/transforms/function_matcher.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "converters/base/path.h"
#include "converters/model/function_key.h"

namespace profconv {
namespace {

// Looking for the nearest match takes quadratic time, so it is not tried for more pairs.
constexpr size_t kMostPairs = 1024;

struct Candidate {
  Candidate(const Profile& profile, FunctionId row) : id(row) {
    const Function function = profile.function(id);
    file = profile.string(function.file);
    line = function.start_line;
    column = function.start_column;
    name = profile.string(function.name);
    symbol = profile.string(function.system_name);
    // Java numbers its lambdas in the order of their first use.
    const std::string stable = StableName(name);
    const absl::string_view rest = name.substr(absl::c_mismatch(name, stable).first - name.begin());
    const absl::string_view digits =
        rest.substr(std::min(rest.find_first_of("0123456789"), rest.size()));
    if (line == 0 &&
        !absl::SimpleAtoi(digits.substr(0, digits.find_first_not_of("0123456789")), &number))
      number = 0;
  }

  auto order() const { return std::tie(file, line, column, number, name, symbol); }

  FunctionId id;
  absl::string_view file, name, symbol;
  int64_t line = 0, column = 0, number = 0;
};

// What the functions that every input has say about the source tree.
class Landmarks {
 public:
  void Add(const Profile& profile, FunctionId id) {
    const Function function = profile.function(id);
    int64_t& last = last_lines_[profile.string(function.file)];
    last = std::max(last, function.start_line);
  }

  // Whether an edit or a move can have turned one into the other.
  bool Allow(const Candidate& a, const Candidate& b) const {
    if (a.file == b.file) {
      // An edit above them would have shifted the landmark below them too.
      const auto last = last_lines_.find(a.file);
      return a.line == b.line || last == last_lines_.end() ||
             last->second < std::max(a.line, b.line);
    }
    // If their common folder has stayed in place, they are files such as a/util.py and b/util.py.
    absl::string_view folder =
        a.file.substr(0, absl::c_mismatch(a.file, b.file).first - a.file.begin());
    folder = folder.substr(0, folder.rfind('/') + 1);
    if (folder == "/" || folder == "file:///" || CommonEnd(a.file, b.file) > 1) return true;
    const auto next = last_lines_.upper_bound(folder.empty() ? "0" : folder);
    return next == last_lines_.end() || !absl::StartsWith(next->first, folder);
  }

  // How many names two paths have in common at their ends.
  static size_t CommonEnd(absl::string_view a, absl::string_view b) {
    return std::count(a.rbegin(), std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first,
                      '/');
  }

 private:
  std::map<absl::string_view, int64_t> last_lines_;  // By file.
};

// Sorts the candidates of one group into sets of matches. Candidates go by their place in order.
class GroupMatcher {
 public:
  using Sighting = std::vector<size_t>;  // Candidates that one input has, in order.

  GroupMatcher(const std::vector<Candidate>& candidates, std::vector<Sighting> sightings,
               const Landmarks& landmarks)
      : candidates_(candidates),
        landmarks_(landmarks),
        set_of_(candidates.size(), kNone),
        sightings_of_(candidates.size()) {
    for (size_t i = 0; i < candidates.size(); ++i) sightings.push_back({i});
    // The input that shows the most candidates is the best guide.
    absl::c_sort(sightings, [](const Sighting& a, const Sighting& b) {
      return a.size() != b.size() ? a.size() > b.size() : a < b;
    });
    for (size_t i = 0; i < sightings.size(); ++i) {
      for (const size_t candidate : sightings[i]) sightings_of_[candidate].push_back(i);
    }
    for (const Sighting& sighting : sightings) Place(sighting);
  }

  // The first in order of a candidate's matches.
  const Candidate& Representative(size_t candidate) const {
    return candidates_[sets_[set_of_[candidate]].lowest];
  }

 private:
  static constexpr size_t kNone = SIZE_MAX;

  struct Matches {
    size_t founder = 0;
    size_t lowest = 0;
    absl::flat_hash_set<size_t> sightings;
  };

  void Place(const Sighting& sighting) {
    // With as many candidates as sets, their order pairs them, however far they have shifted.
    for (size_t i = 0; sighting.size() == sets_.size() && i < sighting.size(); ++i) {
      if (set_of_[sighting[i]] == kNone && Fits(sighting[i], i)) Join(sighting[i], i);
    }
    std::vector<std::tuple<int64_t, uint64_t, size_t, size_t>> pairs;
    for (const size_t candidate : sighting) {
      if (set_of_[candidate] != kNone || sighting.size() * sets_.size() > kMostPairs) continue;
      for (size_t set = 0; set < sets_.size(); ++set) {
        const Candidate& a = candidates_[candidate];
        const Candidate& b = candidates_[sets_[set].founder];
        const auto gap = [](int64_t x, int64_t y) {
          return static_cast<uint64_t>(std::max(x, y)) - static_cast<uint64_t>(std::min(x, y));
        };
        pairs.emplace_back(-static_cast<int64_t>(Landmarks::CommonEnd(a.file, b.file)),
                           gap(a.line, b.line) + gap(a.number, b.number), candidate, set);
      }
    }
    absl::c_sort(pairs);
    for (const auto& [files, distance, candidate, set] : pairs) {
      if (set_of_[candidate] == kNone && Fits(candidate, set)) Join(candidate, set);
    }
    for (const size_t candidate : sighting) {
      if (set_of_[candidate] != kNone) continue;
      sets_.push_back({candidate, candidate});
      Join(candidate, sets_.size() - 1);
    }
  }

  bool Fits(size_t candidate, size_t set) const {
    return landmarks_.Allow(candidates_[candidate], candidates_[sets_[set].founder]) &&
           absl::c_none_of(sightings_of_[candidate], [&](size_t sighting) {
             return sets_[set].sightings.contains(sighting);
           });
  }

  void Join(size_t candidate, size_t set) {
    set_of_[candidate] = set;
    sets_[set].lowest = std::min(sets_[set].lowest, candidate);
    sets_[set].sightings.insert(sightings_of_[candidate].begin(), sightings_of_[candidate].end());
  }

  const std::vector<Candidate>& candidates_;
  const Landmarks& landmarks_;
  std::vector<size_t> set_of_;
  std::vector<std::vector<size_t>> sightings_of_;
  std::vector<Matches> sets_;
};

}  // namespace

void FunctionMatcher::AddInput(const Profile& merged, absl::Span<const FunctionId> functions) {
  ++inputs_;
  for (FunctionId id = seen_.size(); id < merged.function_count(); ++id) {
    const Function function = merged.function(id);
    const std::string key = absl::StrCat(StableName(merged.string(function.name)), "\n",
                                         function.system_name != function.name
                                             ? StableName(merged.string(function.system_name))
                                             : "",
                                         "\n", BaseName(merged.string(function.file)));
    seen_.push_back({group_ids_.try_emplace(key, group_ids_.size()).first->second});
  }
  groups_.resize(group_ids_.size());
  std::map<uint32_t, std::vector<FunctionId>> several;
  for (const FunctionId id : functions) {
    Seen& seen = seen_[id];
    if (id == 0 || std::exchange(seen.last_input, inputs_) == inputs_) continue;
    ++seen.inputs;
    Group& group = groups_[seen.group];
    if (std::exchange(group.last_input, inputs_) != inputs_) {
      group.first_in_last_input = id;
    } else {
      several.try_emplace(seen.group, 1, group.first_in_last_input).first->second.push_back(id);
    }
  }
  for (auto& [group, members] : several) {
    absl::c_sort(members);
    side_by_side_.insert(std::move(members));
  }
}

bool FunctionMatcher::Apply(Profile& merged) const {
  if (inputs_ < 2 || groups_.size() + 1 == seen_.size()) return false;
  Landmarks landmarks;
  std::vector<std::vector<FunctionId>> members(groups_.size());
  for (FunctionId id = 1; id < seen_.size(); ++id) {
    if (seen_[id].inputs == inputs_) landmarks.Add(merged, id);
    members[seen_[id].group].push_back(id);
  }
  std::vector<std::vector<const std::vector<FunctionId>*>> sightings(groups_.size());
  for (const std::vector<FunctionId>& sighting : side_by_side_)
    sightings[seen_[sighting[0]].group].push_back(&sighting);

  std::vector<FunctionId> replacements(seen_.size());
  std::vector<size_t> places(seen_.size());
  for (size_t group = 0; group < members.size(); ++group) {
    if (members[group].size() < 2) continue;
    std::vector<Candidate> candidates;
    for (const FunctionId id : members[group]) candidates.emplace_back(merged, id);
    absl::c_sort(candidates,
                 [](const Candidate& a, const Candidate& b) { return a.order() < b.order(); });
    for (size_t i = 0; i < candidates.size(); ++i) places[candidates[i].id] = i;
    std::vector<GroupMatcher::Sighting> by_place;
    for (const std::vector<FunctionId>* sighting : sightings[group]) {
      by_place.emplace_back();
      for (const FunctionId id : *sighting) by_place.back().push_back(places[id]);
      absl::c_sort(by_place.back());
    }
    const GroupMatcher matcher(candidates, std::move(by_place), landmarks);
    for (size_t i = 0; i < candidates.size(); ++i)
      replacements[candidates[i].id] = matcher.Representative(i).id;
  }
  bool changed = false;
  for (LocationId id = 1; id < merged.location_count(); ++id) {
    Location frame = merged.location(id);
    if (replacements[frame.function] == 0 || replacements[frame.function] == frame.function)
      continue;
    frame.function = replacements[frame.function];
    merged.SetLocation(id, frame);
    changed = true;
  }
  return changed;
}

}  // namespace profconv
