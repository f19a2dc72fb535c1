// clang-format off
// The lines of `perf script`. A record is a head and its frames, leaf first, then an empty line:
//
//   my worker  9286 [001]   315.415222:    1000000 cpu-clock:u:
//   <tab>            11d0 mid+0x31 (/bin/t)
//     t.c:8
//   <tab>    7fec37af2ad7 [unknown] ([unknown])
//
//   head   = [comm] [[pid "/"] tid] ["[" cpu "]"] [misc] [date] [time ":"] [period] [event ":"] [tail]
//   frame  = address [symbol ["+0x" offset]] ["(" binary ")" | "(inlined)"]
//   source = (file ":" line | binary "[" address "]") ["(inlined)"]
//
// -F chooses the fields, but never their order. Without a call chain, the one frame stands in the
// tail and no empty line follows. The tail of a tracepoint is free text.
// clang-format on

#pragma once

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"

namespace profconv::perf_script {

// Where the address of a frame ends: after a tab or a blank, and a field of 16 digits.
inline constexpr size_t kAddressEnd = 17;

struct FrameLine {
  uint64_t address = 0;
  absl::string_view symbol;
  absl::string_view binary;
  bool inlined = false;
  absl::string_view file;
  int64_t line = 0;

  // Whether the line shows that nothing is missing from its end.
  bool closed() const { return inlined || !binary.empty(); }
};

// The symbol of a frame that stands for the user part of a chain, which comes in a later record.
inline constexpr absl::string_view kCookie = "(cookie)";

std::optional<FrameLine> ParseFrame(absl::string_view line);

// If `line` is the source line under a frame, adds what it says to `frame`.
bool ParseSource(absl::string_view line, FrameLine& frame);

struct Head {
  // `perf record --off-cpu` stamps its samples with a time past 2^63 ns, which means none.
  static constexpr int64_t kEndOfTime = -1;

  absl::string_view comm, pid, tid, cpu;
  absl::string_view stamp;  // The time as printed.
  std::optional<int64_t> time;
  std::optional<int64_t> period;
  absl::string_view event;
  absl::string_view tail;  // With the blanks before it.
  // With neither time nor padding, a period cannot be told from a tid.
  bool guessed = false;

  // Any text parses as a head that has only a comm. This says whether the head has more proof.
  bool distinct() const {
    return time.has_value() || (!event.empty() && !comm.empty() && !tid.empty());
  }
  // Whether this is a head even if it starts as a comment or a prompt does: "#1 worker 4711 ...".
  bool whole() const { return time.has_value() && !tid.empty() && !event.empty(); }
};

Head ParseHead(absl::string_view line);
// Whether ParseHead() would find a time. This is much quicker.
bool HasStamp(absl::string_view line);

// The frame in the tail of a record that has no call chain.
std::optional<FrameLine> ParseTail(const Head& head);

// Whether `text` has an address that is right-aligned in perf's field of 16 columns.
bool HasAlignedAddress(absl::string_view text);

// Whether a line is a comment, a code fence or a shell prompt, and not a head that starts like one.
bool IsCommentOrBoundary(absl::string_view line);

// Whether a line is indented as perf indents a call chain, with a tab or the blanks it became.
bool IsChainIndented(absl::string_view line);

// Whether a line holds the fields that perf prints after a call chain: -F +insn, +iregs, +brstack,
// or the target of a branch.
bool IsTrailer(absl::string_view line);

}  // namespace profconv::perf_script
