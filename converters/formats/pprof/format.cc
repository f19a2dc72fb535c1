#include "converters/formats/pprof/reader.h"
#include "converters/formats/pprof/writer.h"

namespace profconv {

Format PprofFormat() {
  return {.name = "pprof",
          .description = "the protocol buffer of pprof, which speedscope opens too",
          .extensions = {".pb.gz", ".pprof", ".pb"},
          .file_reader = {pprof::Detect, pprof::Read},
          .writer = {.needs = Detail::AllButOrder(),
                     .binary = true,
                     .for_viewer = true,
                     .write = pprof::Write}};
}

}  // namespace profconv
