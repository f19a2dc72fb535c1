// clang-format off
// The binary CPU profile of gperftools, and of Go before 1.8. Words have 32 or 64 bits, in the byte
// order of the profiled machine.
//
//   profile = 0 3 language period 0 {count depth {address}} 0 1 0 text
//
// The period is in microseconds. The text is a memory map, or with language 1 a table of Java's names.
// clang-format on

#pragma once

#include "converters/plugin/reader.h"

namespace profconv::pprof_legacy {

BinaryReader CpuReader();

}  // namespace profconv::pprof_legacy
