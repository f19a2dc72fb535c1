#include "converters/formats/haiku/reader.h"
#include "converters/formats/haiku/writer.h"

namespace profconv {

Format HaikuFormat() {
  return {.name = "haiku",
          .description = "the output of Haiku's `profile`",
          .text_reader = {haiku::Detect, haiku::Open},
          .writer = {.needs = {.binaries = true, .threads = true}, .write = haiku::Write}};
}

}  // namespace profconv
