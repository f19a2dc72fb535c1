#include "converters/formats/callgrind/reader.h"

namespace profconv {

Format CallgrindFormat() {
  return {.name = "callgrind",
          .description =
              "the files of valgrind's callgrind and cachegrind, and of Haiku's `profile -v`",
          .text_reader = {callgrind::Detect, callgrind::Open}};
}

}  // namespace profconv
