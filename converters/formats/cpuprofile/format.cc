#include "converters/formats/cpuprofile/reader.h"

namespace profconv {

Format CpuprofileFormat() {
  return {.name = "cpuprofile",
          .description = "V8's CPU profile, from node --cpu-prof and Chrome's DevTools",
          .file_reader = {cpuprofile::Detect, cpuprofile::Read}};
}

}  // namespace profconv
