#include "converters/common/perf/broken_stacks.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "absl/strings/str_format.h"

namespace profconv::perf {

void WarnOfBrokenStacks(const Profile& profile, int64_t samples, bool has_chains,
                        Diagnostics& diagnostics) {
  constexpr int64_t kFewestSamples = 30;
  if (samples < kFewestSamples) return;
  // A walk along a register that is no frame pointer yields addresses that are in no binary.
  std::vector<uint8_t> is_user_code(profile.location_count());
  for (LocationId id = 1; id < is_user_code.size(); ++id) {
    const uint32_t marks = profile.data().locations().marks(static_cast<int>(id));
    is_user_code[id] = (marks & (ir::KERNEL | ir::INLINED)) == 0 &&
                       ((marks & ir::UNRESOLVED) == 0 || profile.FrameName(id) != kUnknown);
  }
  std::vector<uint8_t> frames(profile.stack_count());  // Of user code, up to 2.
  for (StackId stack = 1; stack < frames.size(); ++stack) {
    frames[stack] = std::min(frames[profile.parent(stack)] + is_user_code[profile.leaf(stack)], 2);
    has_chains = has_chains || (profile.parent(stack) != 0 &&
                                (profile.location(profile.leaf(stack)).marks & ir::INLINED) == 0);
  }
  std::array<double, 3> weights{};
  const int type = profile.default_type();
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample)
    weights[frames[profile.stack_of(sample)]] += static_cast<double>(profile.value(sample, type));
  const double all = weights[0] + weights[1] + weights[2];
  if (!has_chains || weights[1] <= all / 2) return;
  diagnostics.Report(
      Code::kBrokenStacks,
      absl::StrFormat(
          "%.0f%% of the weight has no callers, which happens without frame pointers; build with "
          "-fno-omit-frame-pointer, or record with --call-graph dwarf",
          100 * weights[1] / all));
}

}  // namespace profconv::perf
