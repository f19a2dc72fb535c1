#include "converters/engine/claim_check.h"

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "converters/base/escape.h"
#include "converters/model/function_weights.h"

namespace profconv {
namespace {

// Doubles hold a claim to about 16 digits.
constexpr double kRelativeError = 1e-12;

// The weights of one sample type, of which those by function are worked out when first asked for.
class TypeWeights {
 public:
  TypeWeights(const Profile& profile, int type)
      : profile_(profile), type_(type), total_(profile.Total(type)) {}

  int64_t total() const { return total_; }

  int64_t Of(Claim::Of kind, absl::string_view function) {
    if (kind == Claim::Of::kTotal) return total_;
    if (functions_.empty()) {
      for (FunctionWeight& weight : WeighFunctions(profile_, type_))
        functions_[std::move(weight.name)] = {weight.self, weight.total};
    }
    const auto found = functions_.find(function);
    if (found == functions_.end()) return 0;
    return kind == Claim::Of::kSelf ? found->second.first : found->second.second;
  }

 private:
  const Profile& profile_;
  const int type_;
  const int64_t total_;
  absl::flat_hash_map<std::string, std::pair<int64_t, int64_t>> functions_;  // Self and inclusive.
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
  std::map<int, TypeWeights> weights;
  std::map<std::pair<int, std::string>, Misses> misses;  // By type and source.
  for (const Claim& claim : claims) {
    const int type = profile.FindType(claim.type);
    if (type < 0) continue;
    TypeWeights& of_type = weights.try_emplace(type, profile, type).first->second;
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
