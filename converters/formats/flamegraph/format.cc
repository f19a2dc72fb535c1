#include "converters/formats/format.h"

namespace profconv {

Format FlamegraphFormat() { return {.name = "flamegraph"}; }

}  // namespace profconv
