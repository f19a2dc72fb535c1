// Adds up folded stacks. The line reader and the block parsers share one.

#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "converters/base/diagnostics.h"
#include "converters/formats/folded/grammar.h"
#include "converters/model/builder.h"

namespace profconv::folded {

// Whole parts and fractions are summed apart. Only the end shows which power of ten makes all the
// sums whole.
class Tally {
 public:
  Tally(int weights, ProfileBuilder builder);

  int weights() const { return weights_; }
  int64_t rows() const { return rows_; }
  ProfileBuilder& builder() { return builder_; }

  LocationId InternFrame(absl::string_view name);
  // False if the builder has failed.
  bool Add(StackId stack, const std::array<Decimal, 2>& weights);

  absl::StatusOr<Profile> Finish(Diagnostics& diagnostics);

 private:
  int weights_;
  ProfileBuilder builder_;
  bool has_fractions_ = false;  // Then the builder has a second type for each weight.
  int64_t rows_ = 0;
};

}  // namespace profconv::folded
