#include "converters/formats/perf_report/infer/rounded_rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "converters/model/profile.h"

namespace profconv::perf_report {
namespace {

// Rows from 1% up keep their printed value, which is good to half a percent of itself.
constexpr size_t kSmallHundredths = 100;
// From this many samples in a row, all counts that round to its percentage are about as likely.
constexpr double kManySamples = 100;
// An offset in a binary is below this. A row with a higher address is a caller that perf could not
// resolve, and has no Self.
constexpr uint64_t kLargestOffset = uint64_t{1} << 32;

struct SmallRow {
  double lowest() const { return std::max(printed - kRounding, estimate / kManySamples); }
  double highest() const { return printed + kRounding; }
  // The error of an estimate is largest in the lightest rows, so these move most.
  double Moved(double force) const {
    return std::clamp(estimate + force / (estimate * estimate), std::min(lowest(), estimate),
                      highest());
  }

  size_t index;
  double printed;
  double estimate;
};

size_t HundredthsOf(double percent) { return std::llround(percent * 100); }

// The average share of one sample in percent, or 0 if the text does not tell.
double ShareOfSample(const PrintedTable& table, size_t member) {
  const Header& header = table.header;
  if (header.samples > 0 && header.member_count() == 1 && !header.live) {
    return 100 / (static_cast<double>(*header.samples) +
                  static_cast<double>(header.samples_unit - 1) / 2);
  }
  double percent = 0;
  double samples = 0;
  for (const PrintedEntry& entry : table.entries) {
    if (HundredthsOf(entry.figures[member].self) < kSmallHundredths) continue;
    percent += entry.figures[member].self;
    samples += static_cast<double>(entry.figures[member].samples);
  }
  return samples > 0 ? percent / samples : 0;
}

// The mean share of the counts of samples that print as `printed`. In profiles, the number of
// functions with n samples falls about as 1 / n^2.
double TypicalShare(double printed, double one_sample) {
  const double otherwise = printed > 0 ? printed : kRounding / 2;
  if (one_sample == 0 || printed > kManySamples * one_sample) return otherwise;
  const double fewest = std::max(1.0, std::ceil((printed - kRounding) / one_sample));
  double functions = 0;
  double samples = 0;
  for (int more = 0; more < kManySamples && (fewest + more) * one_sample < printed + kRounding;
       ++more) {
    functions += 1 / ((fewest + more) * (fewest + more));
    samples += 1 / (fewest + more);
  }
  return functions > 0 ? one_sample * samples / functions : otherwise;
}

// Whether a row whose Self prints as 0.00% is likely to have samples of its own.
bool HasOwnSamples(const PrintedTable& table, const PrintedEntry& entry, size_t member,
                   double one_sample) {
  if (table.header.Has(Role::kSamples)) return entry.figures[member].samples > 0;
  // A row of a group may be there for another event.
  if (!table.has_children()) return table.header.member_count() == 1;
  if (one_sample >= kRounding || HundredthsOf(entry.figures[member].children) >= kSmallHundredths)
    return false;
  return table.names[entry.symbol].address < kLargestOffset && entry.keys.binary != kUnknown;
}

// Moves the estimates within their rounding so that they add up to `wanted`, if that is possible.
void FitToSum(double wanted, std::vector<SmallRow>& rows) {
  // Thousands of rows have only a few different values.
  std::map<std::pair<double, double>, double> counts;
  for (const SmallRow& row : rows) ++counts[{row.printed, row.estimate}];
  const auto sum_at = [&](double force) {
    double sum = 0;
    for (const auto& [value, count] : counts)
      sum += count * SmallRow{0, value.first, value.second}.Moved(force);
    return sum;
  };
  // A force of 1 moves every small row to its limit. Each step of the bisection gains one bit.
  constexpr int kSteps = 56;
  double low = -1;
  double high = 1;
  const double slack = kMostRoundedRows * kRounding;
  if (sum_at(low) > wanted + slack || sum_at(high) < wanted - slack) return;
  for (int step = 0; step < kSteps; ++step) {
    const double middle = (low + high) / 2;
    (sum_at(middle) < wanted ? low : high) = middle;
  }
  for (SmallRow& row : rows) row.estimate = row.Moved(high);
}

}  // namespace

std::vector<double> UnroundedSelf(const PrintedTable& table, size_t member) {
  const double one_sample = ShareOfSample(table, member);
  std::vector<double> shares;
  std::array<double, kSmallHundredths> rows_at{};
  std::vector<SmallRow> small;
  for (const PrintedEntry& entry : table.entries) {
    const double printed = entry.figures[member].self;
    if (HundredthsOf(printed) < kSmallHundredths &&
        (printed > 0 || HasOwnSamples(table, entry, member, one_sample))) {
      ++rows_at[HundredthsOf(printed)];
      small.push_back({shares.size(), printed, printed});
    }
    shares.push_back(printed);
  }

  // Many rows of one printed value have the same error, which the number of samples reveals.
  std::array<double, kSmallHundredths> typical{};
  for (size_t at = 0; at < kSmallHundredths; ++at) {
    if (rows_at[at] > kMostRoundedRows)
      typical[at] = TypicalShare(static_cast<double>(at) / 100, one_sample);
  }
  std::erase_if(small, [&](const SmallRow& row) { return row.printed == 0 && typical[0] == 0; });
  bool crowded = false;
  double lightest = 100;
  for (SmallRow& row : small) {
    lightest = std::min(lightest, row.printed);
    if (typical[HundredthsOf(row.printed)] == 0) continue;
    crowded = true;
    const auto samples = static_cast<double>(table.entries[row.index].figures[member].samples);
    row.estimate = samples > 0 && one_sample > 0
                       ? std::clamp(samples * one_sample, row.printed - kRounding, row.highest())
                       : typical[HundredthsOf(row.printed)];
    shares[row.index] = row.estimate;
  }

  const double lacking = 100 - std::accumulate(shares.begin(), shares.end(), 0.0);
  // A table that stops before the rows of one sample is an excerpt, and lacks weight for that
  // reason.
  const bool reaches_end = lightest <= (one_sample > 0 ? one_sample + kRounding : 2 * kRounding);
  if ((crowded || std::abs(lacking) > kMostRoundedRows * kRounding) &&
      (lacking < 0 || reaches_end)) {
    double wanted = lacking;
    for (const SmallRow& row : small) wanted += row.estimate;
    FitToSum(wanted, small);
    for (const SmallRow& row : small) shares[row.index] = row.estimate;
  }
  return shares;
}

}  // namespace profconv::perf_report
