// Names as stackcollapse-perf.pl writes them, so that new flame graphs compare with old ones.
// docs/collapse.md has the rules.

#pragma once

#include "absl/status/status.h"
#include "converters/model/detail.h"
#include "converters/model/profile.h"

namespace profconv {

// The script's flags of the same names.
struct CollapseOptions {
  Detail needs() const {
    return {.addresses = addrs, .binaries = true, .sources = srcline, .threads = pid || tid};
  }

  bool pid = false;
  bool tid = false;
  bool kernel = false;
  bool jit = false;
  bool addrs = false;
  bool srcline = false;
};

// Afterwards a frame has only a name, and the only label is comm, spelled as the script's root
// frame.
absl::Status Collapse(const CollapseOptions& options, Profile& profile);

}  // namespace profconv
