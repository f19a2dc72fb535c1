#include "converters/report/student_t.h"

#include <cmath>
#include <numbers>

namespace profconv {
namespace {

// The probability that t exceeds sqrt(degrees) * tan(angle). For whole degrees of freedom the
// distribution is a finite series in the cosine of that angle.
double TailBeyond(double angle, int degrees) {
  if (degrees >= kNormalDegrees)
    return std::erfc(std::sqrt(degrees) * std::tan(angle) / std::numbers::sqrt2) / 2;
  const bool odd = degrees % 2 == 1;
  const double cosine = std::cos(angle);
  double term = odd ? cosine : 1;
  double series = 0;
  for (int power = odd ? 1 : 0; power <= degrees - 2; power += 2) {
    series += term;
    term *= cosine * cosine * (power + 1) / (power + 2);
  }
  series *= std::sin(angle);
  const double within = odd ? (angle + series) * 2 / std::numbers::pi : series;
  return (1 - within) / 2;
}

}  // namespace

double CriticalT(double tail, int degrees) {
  constexpr int kHalvings = 60;  // More than a double has bits.
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = (low + high) / 2;
    (TailBeyond(middle, degrees) > tail ? low : high) = middle;
  }
  return std::sqrt(degrees) * std::tan(low);
}

}  // namespace profconv
