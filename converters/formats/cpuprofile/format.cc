#include "converters/formats/format.h"

namespace profconv {

Format CpuprofileFormat() { return {.name = "cpuprofile"}; }

}  // namespace profconv
