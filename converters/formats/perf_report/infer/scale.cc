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

}  // namespace

double Scale::FromPercent(double percent) const {
  if (equal_samples == 0) return total * percent / 100;
  const auto count = static_cast<double>(equal_samples);
  return std::round(percent / 100 * count) * (total / count);
}

double Scale::SelfOf(const Figures& figures) const {
  if (basis == kPeriods) return static_cast<double>(figures.period);
  return basis == kSamplesAlone ? static_cast<double>(figures.samples) : FromPercent(figures.self);
}

Scale ScaleOf(const PrintedTable& table, const Style& style, size_t member) {
  const Header& header = table.header;
  // The header's counts add the events of a group together.
  const bool has_count = header.event_count > 0 && header.member_count() == 1;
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
  scale.rounding = scale.total * (scale.equal_samples > 0 ? kNoise : kRounding / 100);
  return scale;
}

}  // namespace profconv::perf_report
