// Samples whose user frames come later. With `--call-graph fp,defer`, the kernel walks the user
// stack once, on its way back. `perf script --no-merge-callchains` prints that as it is:
//
//   app 28 1193.226677: 250000 task-clock:
//   <tab>ffffffff81a01234 vfs_read+0x9 ([kernel.kallsyms])
//   <tab>     14900000001 (cookie) ([unknown])
//
//   app 28 1193.226694: DEFERRED CALLCHAIN [cookie: 14900000001]
//   <tab>    55df62db619a main+0x21 (/bin/app)

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "converters/formats/perf_script/record.h"
#include "converters/formats/perf_script/recording.h"

namespace profconv::perf_script {

// The cookie of a record that holds the user frames of earlier samples.
std::optional<uint64_t> DeferredCookieOf(const Head& head);

class DeferredSamples {
 public:
  explicit DeferredSamples(Recording& recording) : recording_(recording) {}

  // Keeps a sample whose outermost frame is a cookie. False for any other.
  bool Hold(const Record& record);
  // Adds the samples that wait for `cookie`, called from `user_stack`. False if the builder fails.
  bool Release(uint64_t cookie, SharedStacks::Node user_stack);
  // Adds all that still wait, called from [not shown], and returns how many those were.
  int64_t ReleaseRest();

 private:
  struct Sample {
    Recording::Origin origin;
    std::optional<int64_t> time;
    int64_t period;
    SharedStacks::Node kernel_frames;
  };

  Recording& recording_;
  std::map<uint64_t, std::vector<Sample>> waiting_;
};

}  // namespace profconv::perf_script
