// Finds the files of the recorded machine on this one, and refuses any that cannot be shown to be
// those that were recorded. No name is better than a wrong one.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "converters/formats/perf_data/header.h"
#include "converters/formats/perf_data/image.h"
#include "converters/formats/perf_data/jit_code.h"
#include "converters/formats/perf_data/timeline.h"
#include "converters/plugin/reader.h"
#include "converters/symbols/finder.h"
#include "converters/symbols/kallsyms.h"

namespace profconv::perf_data {

// Why an image gives no names.
enum class MissingReason {
  kNone,
  kNotFound,
  kChanged,  // The file is shown to be another.
  kTouched,  // It may be another, or only have been renamed or copied into place.
  kOtherProcess,
  kOtherMachine,
  kStripped,
  kHidden,
};

// Any thread may call the methods.
class Machine {
 public:
  struct Code {
    std::unique_ptr<symbols::ElfFile> file;
    MissingReason missing_reason = MissingReason::kNone;
    bool is_verified = true;  // False for a file that only --symfs or --symbols speaks for.
    std::string path;         // For finding its debug file.
  };
  struct Jit {
    JitCode code;
    MissingReason missing_reason = MissingReason::kNone;
    bool is_verified = true;
  };

  Machine(const Header& header, const ReadContext& context);

  const symbols::Finder& finder() const { return finder_; }
  Timeline& timeline() { return timeline_; }

  // Whether the recording was made here. If its header does not say, as when perf was killed, then
  // whether one of its first binaries is here with the same inode.
  bool IsLocal(const std::deque<Image>& images) const;

  // A file or a vdso. `local` is the answer of IsLocal().
  Code OpenCode(const Image& image, bool local) const;
  // Whether the file now at the image's path is not the one that was mapped.
  bool WasReplaced(const Image& image) const;
  // These two may be of another boot, so addresses must be shifted by the kernel's anchor.
  std::unique_ptr<symbols::Kallsyms> OpenKallsyms(const Image& kernel, bool local) const;
  std::unique_ptr<symbols::ElfFile> OpenVmlinux(const Image& kernel) const;
  Jit OpenJitDump(const Image& image, bool local) const;
  // After the last record.
  Jit OpenJitMap(const Image& image, bool local) const;

 private:
  MissingReason Judge(const Image& image, const RegularFile& file, bool local) const;
  // What `verdict`, on the file at a recorded path, means once --symfs is taken into account.
  MissingReason WithRoot(MissingReason verdict, const std::string& path, bool& is_verified) const;
  Code OpenAtPath(const Image& image, const std::string& path, bool local) const;
  // The path through which this machine sees a file of the process that mapped `image`. That is not
  // `path` if the process runs in a container.
  std::string SeenFromHere(const Image& image, const std::string& path, bool local) const;
  std::string PathOfJitMap(const Image& image, bool local) const;
  std::string OwnKernelBuildId() const;

  const Host& host_;
  symbols::Finder finder_;
  std::string given_kallsyms_;
  std::string release_;
  std::string own_release_;
  std::optional<bool> local_;
  bool monotonic_clock_;
  Timeline timeline_;
};

}  // namespace profconv::perf_data
