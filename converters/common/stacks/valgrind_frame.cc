#include "converters/common/stacks/valgrind_frame.h"

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv {

Frame ParseValgrindFrame(absl::string_view text) {
  const absl::string_view address = TakeWord(text);
  if (!absl::StartsWith(address, "0x")) return {.name = kNotShown};
  Frame frame{.name = TrimLeft(text),
              .address = ParseAddress(absl::StripSuffix(address, ":")).value_or(0)};
  if (const size_t open = text.rfind(" ("); open != text.npos && text.back() == ')') {
    absl::string_view place = text.substr(open + 2, text.size() - open - 3);
    if (absl::ConsumePrefix(&place, "in ")) frame.binary = place;
    if (!frame.binary.empty() || ParseSourcePlace(place, frame))
      frame.name = Trim(text.substr(0, open));
  }
  if (frame.name == "???") frame.name = {};
  return frame;
}

}  // namespace profconv
