#include "converters/formats/perf_report/infer/scale.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace profconv::perf_report {
namespace {

// Up to this many samples, two decimals tell any two counts apart.
constexpr int64_t kMostDistinctSamples = 10000;
// How unlikely it must be that the percentages fit a number of samples by chance.
constexpr double kNegligibleChance = 1e-6;

// Finds a number of samples of which every percentage is a whole count, or returns 0.
int64_t FindEqualSamples(const PrintedTable& table, const Style& style) {
  const Header& header = table.header;
  if (!header.samples.has_value() || *header.samples >= kMostDistinctSamples) return 0;
  std::vector<bool> seen(10001);
  const auto see = [&](double percent) {
    seen[std::min<size_t>(std::llround(percent * 100), 10000)] = true;
  };
  for (const PrintedEntry& entry : table.entries) {
    see(entry.figures[0].self);
    see(entry.figures[0].children);
    for (const Node& node : entry.tree) {
      if (node.kind == Node::kValued && table.percent_values && !style.fractal && !table.flat)
        see(std::min(node.value, 100.0));
    }
  }
  std::vector<double> percents;
  for (size_t i = 1; i < seen.size(); ++i) {
    if (seen[i]) percents.push_back(static_cast<double>(i) / 100);
  }

  for (int64_t count = std::max<int64_t>(*header.samples, 1);
       count < std::min(*header.samples + header.samples_unit, kMostDistinctSamples); ++count) {
    const auto is_whole = [&](double percent) {
      const double one = 100.0 / static_cast<double>(count);
      return std::abs(std::round(percent / one) * one - percent) <= kRounding + 1e-9;
    };
    if (*header.event_count % count != 0 ||
        !std::all_of(percents.begin(), percents.end(), is_whole))
      continue;
    // With thousands of samples, most percentages fit by chance, so more of them must fit.
    double fitting = 0;
    for (int hundredths = 0; hundredths < 10000; ++hundredths)
      fitting += is_whole(hundredths / 100.0) ? 1 : 0;
    if (std::pow(fitting / 10000, percents.size()) < kNegligibleChance) return count;
  }
  return 0;
}

// Finds the number of samples if the Samples column is proportional to the percentages, or returns
// 0.
int64_t CountEqualSamples(const PrintedTable& table) {
  const Header& header = table.header;
  if (!header.Has(Role::kSamples) || !header.Has(Role::kSelf)) return 0;
  double listed = 0;
  for (const PrintedEntry& entry : table.entries)
    listed += static_cast<double>(entry.figures[0].samples);
  // A header such as "19K" is not exact, but the column is if the table is whole.
  const double count = header.samples.has_value() && header.samples_unit == 1
                           ? static_cast<double>(*header.samples)
                           : listed;
  const auto fits = [&](const PrintedEntry& entry) {
    const Figures& figures = entry.figures[0];
    return std::abs(100 * static_cast<double>(figures.samples) / count - figures.self) <=
           kRounding + 1e-9;
  };
  const bool divides =
      count >= 1 && count < 0x1p53 && *header.event_count % static_cast<int64_t>(count) == 0;
  return divides && std::all_of(table.entries.begin(), table.entries.end(), fits)
             ? static_cast<int64_t>(count)
             : 0;
}

}  // namespace

double Scale::FromPercent(double percent) const {
  if (!percentages_are_exact()) return total * percent / 100;
  const auto count = static_cast<double>(equal_samples);
  return std::round(percent / 100 * count) * (total / count);
}

double Scale::SelfOf(const Figures& figures) const {
  if (basis == kPeriods) return static_cast<double>(figures.period);
  if (by_samples_column)
    return static_cast<double>(figures.samples) * (total / static_cast<double>(equal_samples));
  return basis == kSamplesAlone ? static_cast<double>(figures.samples) : FromPercent(figures.self);
}

Scale ScaleOf(const PrintedTable& table, const Style& style, size_t member) {
  const Header& header = table.header;
  // The header's counts add the events of a group together.
  const bool has_count = header.event_count > 0 && header.member_count() == 1 && !header.wall_clock;
  const bool has_percent = header.Has(Role::kSelf) || table.rowless;
  Scale scale;
  if (header.Has(Role::kPeriod) || !has_percent) {
    scale.basis = header.Has(Role::kPeriod) ? Scale::kPeriods : Scale::kSamplesAlone;
    double percent = 0;
    for (const PrintedEntry& entry : table.entries) {
      scale.total += scale.SelfOf(entry.figures[member]);
      percent += entry.figures[member].self;
    }
    if (percent > 0 && percent < 100 - kRounding * static_cast<double>(table.entries.size()))
      scale.total *= 100 / percent;
    if (has_count && scale.basis == Scale::kPeriods)
      scale.total = static_cast<double>(*header.event_count);
    if (scale.basis == Scale::kSamplesAlone && header.member_count() == 1)
      scale.total = std::max(scale.total, static_cast<double>(header.samples.value_or(0)));
  } else {
    scale.basis = has_count ? Scale::kPercentOfCount : Scale::kPercentAlone;
    scale.total = has_count ? static_cast<double>(*header.event_count) : 1e6;
  }
  if (has_count && scale.basis != Scale::kSamplesAlone)
    scale.equal_samples = FindEqualSamples(table, style);
  if (scale.basis == Scale::kPercentOfCount && scale.equal_samples == 0) {
    scale.equal_samples = CountEqualSamples(table);
    scale.by_samples_column = scale.equal_samples > 0;
  }
  scale.rounding = scale.total * (scale.percentages_are_exact() ? kNoise : kRounding / 100);
  return scale;
}

}  // namespace profconv::perf_report
