#include "converters/formats/lsan/reader.h"

namespace profconv {

Format LsanFormat() {
  return {.name = "lsan",
          .description = "a LeakSanitizer report, as a heap profile",
          .text_reader = {lsan::Detect, lsan::Open}};
}

}  // namespace profconv
