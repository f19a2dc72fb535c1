#include "converters/common/values/apportion.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace profconv {

std::vector<int64_t> Apportion(int64_t total, absl::Span<const double> shares) {
  std::vector<int64_t> parts(shares.size());
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (sum <= 0 || shares.size() == 1) {
    parts.front() = total;
    return parts;
  }
  const uint64_t magnitude = total < 0 ? 0 - static_cast<uint64_t>(total) : total;
  uint64_t left = magnitude;
  std::vector<uint64_t> sizes(shares.size());
  std::vector<std::pair<double, size_t>> remainders;  // Negated, so that the largest sorts first.
  for (size_t i = 0; i < shares.size(); ++i) {
    if (shares[i] <= 0) continue;
    const double exact = static_cast<double>(magnitude) * (shares[i] / sum);
    sizes[i] = std::min(static_cast<uint64_t>(exact), left);
    left -= sizes[i];
    remainders.emplace_back(static_cast<double>(sizes[i]) - exact, i);
  }
  std::sort(remainders.begin(), remainders.end());
  // Above 2^53, more than one for each may be left.
  for (size_t rank = 0; rank < remainders.size(); ++rank) {
    const size_t i = remainders[rank].second;
    sizes[i] += left / remainders.size() + (rank < left % remainders.size() ? 1 : 0);
    parts[i] = static_cast<int64_t>(total < 0 ? 0 - sizes[i] : sizes[i]);
  }
  return parts;
}

}  // namespace profconv
