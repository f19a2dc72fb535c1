// Reads a report of LeakSanitizer, alone or as part of another sanitizer, as a heap profile.
//
//   ==42==ERROR: LeakSanitizer: detected memory leaks
//
//   Direct leak of 300 byte(s) in 3 object(s) allocated from:
//       #0 0x7fea46ab89cf in malloc asan_malloc_linux.cpp:69
//       #1 0x5584c55512f7 in main demo.cc:24:3
//       #2 0x7fea46845249  (/lib/libc.so.6+0x27249)
//
//   SUMMARY: AddressSanitizer: 300 byte(s) leaked in 3 allocation(s).
//
//   report = [opening] {leak {frame}} [summary]
//   frame  = "#" number address ["in" function] [file [":" line [":" column]] | "(" binary ")"]

#pragma once

#include <memory>

#include "converters/plugin/format.h"

namespace profconv::lsan {

Match Detect(LineReader& lines, const Gap& gap);
std::unique_ptr<SectionReader> Open(const ReadContext& context);

}  // namespace profconv::lsan
