#include "converters/formats/speedscope/reader.h"
#include "converters/formats/speedscope/writer.h"

namespace profconv {

Format SpeedscopeFormat() {
  return {.name = "speedscope",
          .description = "speedscope's JSON, with a timeline for each thread",
          .extensions = {".json"},
          .file_reader = {speedscope::Detect, speedscope::Read},
          .writer = {.needs = {.order = true, .sources = true, .threads = true},
                     .for_viewer = true,
                     .shows_both_sides = true,
                     .write = speedscope::Write}};
}

}  // namespace profconv
