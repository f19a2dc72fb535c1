#include "converters/engine/claim_check.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/model/copier.h"
#include "converters/report/call_tree.h"

namespace profconv {
namespace {

// Doubles hold a claim to about 16 digits.
constexpr double kRelativeError = 1e-12;

// The weights that claims are compared with. Only the functions that claims name are weighed, and a
// sample type only once a claim asks for it.
class ClaimedWeights {
 public:
  ClaimedWeights(const Profile& profile, const Claims& claims) : profile_(profile) {
    for (const Claim& claim : claims) {
      if (claim.of != Claim::Of::kTotal && claim.frame == 0)
        key_of_name_.try_emplace(claim.function, KeyCount());
    }
    if (key_of_name_.empty()) return;
    key_of_name_.try_emplace(kNotShown, KeyCount());
    FindKeysOfLocations();
    tree_.emplace(profile.data().stacks().parent(), KeyCount(),
                  [&](StackId stack) { return key_of_location_[profile.leaf(stack)]; });
  }

  int64_t Total(int type) { return OfType(type).total; }

  int64_t Of(Claim::Of kind, absl::string_view function, int type) {
    const Weights& weights = OfType(type);
    if (kind == Claim::Of::kTotal) return weights.total;
    return (kind == Claim::Of::kSelf ? weights.by_key.self
                                     : weights.by_key.total)[key_of_name_.at(function)];
  }

 private:
  struct Weights {
    int64_t total = 0;
    KeyedTree::Sums<int64_t> by_key;
  };

  // Key 0 stands for all names that no claim has.
  uint32_t KeyCount() const { return key_of_name_.size() + 1; }

  void FindKeysOfLocations() {
    key_of_location_.resize(profile_.location_count());
    for (LocationId id = 1; id < key_of_location_.size(); ++id) {
      const StringId name = profile_.function(profile_.location(id).function).name;
      const auto found = name != 0 ? key_of_name_.find(profile_.string(name))
                                   : key_of_name_.find(profile_.FrameName(id));
      if (found != key_of_name_.end()) key_of_location_[id] = found->second;
    }
  }

  const Weights& OfType(int type) {
    const auto [entry, added] = by_type_.try_emplace(type);
    if (added) entry->second = Weigh(type);
    return entry->second;
  }

  Weights Weigh(int type) const {
    Weights weights{.total = profile_.Total(type)};
    if (!tree_.has_value()) return weights;
    std::vector<int64_t> by_stack(profile_.stack_count());
    for (SampleId sample = 0; sample < profile_.sample_count(); ++sample)
      by_stack[profile_.stack_of(sample)] += profile_.value(sample, type);
    weights.by_key = tree_->Sum(std::move(by_stack));
    return weights;
  }

  const Profile& profile_;
  absl::flat_hash_map<absl::string_view, uint32_t> key_of_name_;
  std::vector<uint32_t> key_of_location_;
  std::optional<KeyedTree> tree_;
  std::map<int, Weights> by_type_;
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

// A claim, and a location of its function. That is 0 if no stack has the function.
using ShownTotal = std::pair<const Claim*, LocationId>;

std::vector<ShownTotal> ShownTotals(const Claims& claims, const Profile& profile) {
  const int type = profile.default_type();
  const double rounding = static_cast<double>(profile.Total(type)) / 10'000;  // Of a percentage.
  std::vector<ShownTotal> totals;
  absl::flat_hash_map<absl::string_view, size_t> by_name;
  ClaimedWeights weights(profile, claims);
  for (const Claim& claim : claims) {
    if (claim.of != Claim::Of::kShownTotal || claim.type != profile.type_name(type) ||
        claim.value < 1)
      continue;
    if (claim.frame != 0 ||
        (profile.self_column_of(type) >= 0 &&
         claim.value - rounding > static_cast<double>(weights.Of(claim.of, claim.function, type)) &&
         by_name.emplace(claim.function, totals.size()).second))
      totals.emplace_back(&claim, claim.frame);
  }
  for (LocationId id = 1; id < profile.location_count() && !by_name.empty(); ++id) {
    if (const auto found = by_name.extract(profile.FrameName(id)))
      totals[found.mapped()].second = id;
  }
  return totals;
}

}  // namespace

void CheckClaims(const Profile& profile, const Claims& claims, Diagnostics& diagnostics) {
  ClaimedWeights weights(profile, claims);
  std::map<std::pair<int, std::string>, Misses> misses;  // By type and source.
  for (const Claim& claim : claims) {
    const int type = profile.FindType(claim.type);
    if (type < 0 || claim.of == Claim::Of::kShownTotal) continue;
    const int64_t found = weights.Of(claim.of, claim.function, type);
    const int64_t hidden =
        claim.of == Claim::Of::kTotal ? 0 : weights.Of(claim.of, kNotShown, type);
    // The weight that a function lacks may be in [not shown]. Nothing explains too much weight.
    const double shortfall = claim.value - static_cast<double>(found);
    const double excess = std::max(-shortfall, shortfall - static_cast<double>(hidden)) -
                          claim.tolerance - std::abs(claim.value) * kRelativeError;
    if (excess <= 0) continue;
    Misses& group = misses[{type, claim.source}];
    ++group.count;
    if (excess > group.excess) group = {&claim, found, excess, group.count};
  }
  for (const auto& [key, group] : misses) {
    diagnostics.Report(Code::kSumMismatch, DescribeMisses(profile, group, weights.Total(key.first)),
                       group.worst->line);
  }
}

absl::Status AddStatedTotals(const Claims& claims, Profile& profile) {
  const int type = profile.default_type();
  const std::vector<ShownTotal> totals = ShownTotals(claims, profile);
  if (totals.empty()) return absl::OkStatus();
  Rebuild result(profile);
  ProfileBuilder& builder = result.builder;
  for (SampleId id = 0; id < profile.sample_count(); ++id)
    result.Add(id, result.copy.CopyStack(profile.stack_of(id)));
  const int column =
      builder.AddSampleType(kTotalColumnType, profile.type_unit(type), ir::SampleType::INCLUSIVE);
  builder.sample_type(column).set_decimals(profile.type(type).decimals());
  for (const auto& [claim, frame] : totals) {
    const LocationId copy =
        frame != 0 ? result.copy.CopyAsCall(frame) : builder.InternFrame({.name = claim->function});
    builder.Add(builder.NewSample(builder.Push(0, copy), 0), column,
                std::llround(std::min(claim->value, 0x1p62)));
  }
  // Totals overlap, so their sum may not fit although that of the weights does.
  if (!builder.status().ok()) return absl::OkStatus();
  const int place = profile.self_column_of(type) >= 0 ? type - 1 : type;
  RETURN_IF_ERROR(result.Into(profile));
  std::vector<int> order(column);
  std::iota(order.begin(), order.end(), 0);
  order.insert(order.begin() + place, column);
  profile.SetDefaultType(type);
  profile.KeepTypes(order);
  return absl::OkStatus();
}

}  // namespace profconv
