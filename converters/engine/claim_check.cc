#include "converters/engine/claim_check.h"

#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "converters/base/escape.h"

namespace profconv {
namespace {

// Doubles hold a claim to about 16 digits.
constexpr double kRelativeError = 1e-12;

// The weights of the functions that claims name, in one sample type.
class ClaimedWeights {
 public:
  ClaimedWeights(const Profile& profile, int type, const Claims& claims)
      : total_(profile.Total(type)) {
    for (const Claim& claim : claims) {
      if (claim.of != Claim::Of::kTotal)
        index_of_.try_emplace(claim.function, index_of_.size() + 1);
    }
    if (index_of_.empty()) return;
    index_of_.try_emplace(kNotShown, index_of_.size() + 1);
    Weigh(profile, type);
  }

  int64_t total() const { return total_; }

  int64_t Of(Claim::Of kind, absl::string_view function) const {
    if (kind == Claim::Of::kTotal) return total_;
    return (kind == Claim::Of::kSelf ? self_ : inclusive_)[index_of_.at(function)];
  }

 private:
  // For each location, the index of its name, or 0 if no claim has that name.
  std::vector<uint32_t> IndexLocations(const Profile& profile) const {
    std::vector<uint32_t> indices(profile.location_count());
    for (LocationId id = 1; id < indices.size(); ++id) {
      const StringId name = profile.function(profile.location(id).function).name;
      const auto found =
          name != 0 ? index_of_.find(profile.string(name)) : index_of_.find(profile.FrameName(id));
      if (found != index_of_.end()) indices[id] = found->second;
    }
    return indices;
  }

  void Weigh(const Profile& profile, int type) {
    const std::vector<uint32_t> indices = IndexLocations(profile);
    self_.resize(index_of_.size() + 1);
    inclusive_ = self_;
    std::vector<int64_t> below(profile.stack_count());  // The weight of a stack and its callees.
    for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
      below[profile.stack_of(sample)] += profile.value(sample, type);
      self_[indices[profile.leaf(profile.stack_of(sample))]] += profile.value(sample, type);
    }
    std::vector<StackId> first_callee(below.size());
    std::vector<StackId> next_sibling(below.size());
    for (StackId stack = below.size() - 1; stack > 0; --stack) {
      below[profile.parent(stack)] += below[stack];
      next_sibling[stack] = std::exchange(first_callee[profile.parent(stack)], stack);
    }
    // A walk of the tree, depth first. Under recursion, only a function's outermost frame counts.
    std::vector<uint32_t> on_path(self_.size());
    for (StackId stack = first_callee[0]; stack != 0;) {
      const uint32_t index = indices[profile.leaf(stack)];
      if (on_path[index]++ == 0) inclusive_[index] += below[stack];
      StackId next = first_callee[stack];
      for (; next == 0 && stack != 0; stack = profile.parent(stack)) {
        --on_path[indices[profile.leaf(stack)]];
        next = next_sibling[stack];
      }
      stack = next;
    }
  }

  const int64_t total_;
  absl::flat_hash_map<absl::string_view, uint32_t> index_of_;  // From 1.
  std::vector<int64_t> self_;
  std::vector<int64_t> inclusive_;
};

// The claims of one source, such as a column, that the profile misses.
struct Misses {
  const Claim* worst = nullptr;
  int64_t found = 0;  // For the worst.
  double excess = 0;
  int64_t count = 0;
};

std::string DescribeMisses(const Profile& profile, const Misses& misses, int64_t total) {
  const Claim& claim = *misses.worst;
  if (claim.of == Claim::Of::kTotal) {
    const uint32_t decimals = profile.type(profile.FindType(claim.type)).decimals();
    return absl::StrFormat("%s gives a total of %.*f for %s, but what was read adds up to %s",
                           claim.source, decimals, claim.value / std::pow(10.0, decimals),
                           Quoted(claim.type), FormatValue(misses.found, decimals));
  }
  const double percent = total != 0 ? 100.0 / static_cast<double>(total) : 0;
  return absl::StrFormat(
      "%s gives %s %.2f%% of %s, but it has %.2f%% in the result%s", claim.source,
      Quoted(claim.function), claim.value * percent, Quoted(claim.type),
      static_cast<double>(misses.found) * percent,
      misses.count > 1 ? absl::StrCat("; ", misses.count - 1, " more differ by less") : "");
}

}  // namespace

void CheckClaims(const Profile& profile, const Claims& claims, Diagnostics& diagnostics) {
  std::map<int, ClaimedWeights> weights;
  std::map<std::pair<int, std::string>, Misses> misses;  // By type and source.
  for (const Claim& claim : claims) {
    const int type = profile.FindType(claim.type);
    if (type < 0) continue;
    const ClaimedWeights& of_type = weights.try_emplace(type, profile, type, claims).first->second;
    const int64_t found = of_type.Of(claim.of, claim.function);
    const int64_t hidden = claim.of == Claim::Of::kTotal ? 0 : of_type.Of(claim.of, kNotShown);
    const double shortfall = claim.value - static_cast<double>(found);
    const double excess = std::max(-shortfall, shortfall - static_cast<double>(hidden)) -
                          claim.tolerance - std::abs(claim.value) * kRelativeError;
    if (excess <= 0) continue;
    Misses& group = misses[{type, claim.source}];
    ++group.count;
    if (excess > group.excess) group = {&claim, found, excess, group.count};
  }
  for (const auto& [key, group] : misses) {
    diagnostics.Report(Code::kSumMismatch,
                       DescribeMisses(profile, group, weights.at(key.first).total()),
                       group.worst->line);
  }
}

}  // namespace profconv
