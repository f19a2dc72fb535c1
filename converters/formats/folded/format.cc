#include "converters/formats/folded/reader.h"
#include "converters/formats/folded/writer.h"

namespace profconv {

Format FoldedFormat() {
  return {.name = "folded",
          .alias = "collapsed",
          .description = "one line for each stack: FlameGraph, py-spy, async-profiler, bcc, rbspy",
          .extensions = {".folded", ".collapsed"},
          .text_reader = {folded::Detect, folded::Open},
          .writer = {.shows_both_sides = true, .roots_commands = true, .write = folded::Write}};
}

}  // namespace profconv
