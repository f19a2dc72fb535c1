#include "converters/formats/flamegraph/writer.h"

namespace profconv {

Format FlamegraphFormat() {
  return {.name = "flamegraph",
          .description = "a flame graph for the browser, with zoom and search",
          .extensions = {".svg"},
          .writer = {.shows_both_sides = true, .roots_commands = true, .write = flamegraph::Write}};
}

}  // namespace profconv
