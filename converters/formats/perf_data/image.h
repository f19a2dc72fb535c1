// What can be mapped into a process or the kernel: a binary, a JIT's memory, the heap.

#pragma once

#include <cstdint>
#include <string>

namespace profconv::perf_data {

using ImageId = uint32_t;

// The file that the kernel mapped. Old recordings and those with --buildid-mmap do not say.
struct Inode {
  bool operator==(const Inode&) const = default;

  uint32_t major = 0;
  uint32_t minor = 0;
  uint64_t number = 0;
  uint64_t generation = 0;  // 0 for what was mapped before perf attached.
};

struct Image {
  enum class Kind {
    kOther,  // Has no symbols: data, or what a guest runs.
    kFile,
    kVdso,
    kJit,  // All the anonymous code of one process.
    kKernel,
    kModule,
    kKernelSymbol,  // A BPF program or a trampoline, whose path is its name.
  };

  bool in_kernel() const { return kind >= Kind::kKernel; }

  Kind kind = Kind::kOther;
  std::string path;
  std::string build_id;  // In hexadecimal.
  Inode inode;
  // The addresses of its frames lie in this range. Those in a file are offsets.
  uint64_t start = 0;
  uint64_t end = 0;
  // The kernel moves at each boot, so perf notes where one symbol was, usually _text.
  std::string anchor;
  uint64_t anchor_address = 0;
  // Times on the samples' clock, or 0.
  uint64_t mapped_at = 0;   // When it was first mapped. 0 if that was before the recording.
  uint64_t sampled_at = 0;  // When it first had a frame.
  uint64_t ended_at = 0;    // When the process of a JIT exited.

  int32_t pid = 0;       // Of the first process that mapped it.
  std::string jit_dump;  // The path of the jit-PID.dump that the process mapped.
  Inode jit_dump_inode;
  bool id_is_by_path = false;  // The build id is of the file that had this path when perf ended.
  bool path_reused = false;    // Another file had this path during the recording.
  bool is_32_bit = false;      // Of a vdso.
};

}  // namespace profconv::perf_data
