// clang-format off
// One thread of a threadz page.
//
//   --- Thread 7f794ab90940 (name: press/812) stack: ---
//     PC:  0x00bc8f1c: Squeeze(int)
//     0x0040be31: main
//         creator: 0xa45b96 0xa48928
//
// In place of the stack there may be "[same as previous thread]". The creator's is no part of it.
// clang-format on

#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "converters/symbols/address_profile.h"
#include "converters/text/line_reader.h"

namespace profconv::pprof_legacy {

bool StartsThread(absl::string_view line);

// `stack` holds the previous thread's addresses, and is given this one's.
absl::Status ReadThread(LineReader& lines, std::vector<uint64_t>& stack,
                        symbols::AddressProfile& profile);

}  // namespace profconv::pprof_legacy
