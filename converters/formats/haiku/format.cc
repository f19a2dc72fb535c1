#include "converters/formats/haiku/reader.h"

namespace profconv {

Format HaikuFormat() {
  return {.name = "haiku",
          .description = "the output of Haiku's `profile`",
          .text_reader = {haiku::Detect, haiku::Open}};
}

}  // namespace profconv
