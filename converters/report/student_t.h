#pragma once

namespace profconv {

// From this many degrees of freedom on, Student's t distribution is taken for the normal one.
inline constexpr int kNormalDegrees = 1000;

// The value that Student's t with `degrees` of freedom exceeds with the probability `tail`, which
// is between 0 and one half.
double CriticalT(double tail, int degrees);

}  // namespace profconv
