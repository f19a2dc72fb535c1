#include "converters/formats/jstack/frame.h"

#include <optional>

#include "absl/strings/strip.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/text/words.h"

namespace profconv::jstack {

std::optional<Frame> ParseMethod(absl::string_view line) {
  if (!absl::ConsumeSuffix(&line, ")")) return std::nullopt;
  line = TrimLeft(line);
  const size_t open = line.rfind('(');
  if (open == line.npos || open == 0) return std::nullopt;
  Frame frame{.name = line.substr(0, open)};
  // A slash before a digit is part of a hidden class's name: Canal$$Lambda$1/0x00007f896c000a08.
  for (size_t slash = 0;
       (slash = frame.name.find('/')) < frame.name.size() - 1 && !IsDigit(frame.name[slash + 1]);) {
    frame.binary = frame.name.substr(0, slash);
    frame.name.remove_prefix(slash + 1);
  }
  absl::string_view source = line.substr(open + 1);
  if (const size_t slash = source.rfind('/'); slash != source.npos) {
    frame.binary = source.substr(0, slash);
    source.remove_prefix(slash + 1);
  }
  ParseSourcePlace(source, frame);
  return frame;
}

}  // namespace profconv::jstack
