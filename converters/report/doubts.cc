#include "converters/report/doubts.h"

#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "converters/model/meaning.h"
#include "converters/report/function_table.h"

namespace profconv {
namespace {

// With fewer, a function that has a tenth of the time is off by more than a third of that.
constexpr int64_t kEnoughSamples = 100;

constexpr absl::string_view kIdleFunctions[] = {"(idle)",     "cpu_startup_entry",   "do_idle",
                                                "cpu_idle",   "cpuidle_enter_state", "default_idle",
                                                "intel_idle", "native_safe_halt"};

}  // namespace

std::vector<std::string> DoubtsAbout(const Profile& profile, const FunctionTable& functions) {
  std::vector<std::string> doubts;
  if (profile.metadata().incomplete())
    doubts.push_back(Caveats(profile, profile.default_type()).front());
  if (const int index = profile.FindType(kSamplesType);
      index >= 0 && profile.type(index).interval() > 1 && profile.type(index).filtered_out() == 0) {
    if (const int64_t samples = profile.Total(index);
        samples > 0 && samples < kEnoughSamples && profile.type(index).decimals() == 0)
      doubts.push_back(
          absl::StrCat("With only ", samples, samples == 1 ? " sample" : " samples",
                       " the shares are rough; record for longer, or at a higher rate."));
  }
  const FunctionWeight* idle = nullptr;
  for (const FunctionWeight& function : functions.functions) {
    if (function.total > (idle != nullptr ? idle->total : functions.whole / 2) &&
        absl::c_linear_search(kIdleFunctions, function.name))
      idle = &function;
  }
  if (idle != nullptr) {
    doubts.push_back(absl::StrFormat(
        "%.0f%% is idle time; --ignore '^%s$' shows the rest.",
        100 * static_cast<double>(idle->total) / static_cast<double>(functions.whole),
        idle->name == "(idle)" ? "[(]idle[)]" : idle->name));
  }
  return doubts;
}

}  // namespace profconv
