#include "converters/formats/perf_data/machine.h"

#include <sys/sysmacros.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/io/system.h"
#include "converters/text/scan.h"
#include "converters/text/words.h"

namespace profconv::perf_data {
namespace {

Inode InodeOf(const RegularFile& file) {
  const auto& [device, number] = file.facts().identity;
  return {major(device), minor(device), number, GenerationOfInode(file.descriptor().number())};
}

bool SameDevice(const Inode& a, const Inode& b) { return a.major == b.major && a.minor == b.minor; }

// ext4 gives a rebuilt file the number of the old one, but another generation.
bool SameFile(const Inode& a, const Inode& b) {
  return a.number == b.number &&
         (a.generation == b.generation || a.generation == 0 || b.generation == 0);
}

std::string KernelSetting(const Host& host, absl::string_view name) {
  const std::string text = host.ReadWhole(absl::StrCat("/proc/sys/kernel/", name));
  return std::string(absl::StripAsciiWhitespace(text));
}

}  // namespace

Machine::Machine(const Header& header, const ReadContext& context)
    : host_(context.host),
      finder_(host_, std::string(context.options.Text("symfs")),
              std::string(context.options.Text("buildid-dir"))),
      given_kallsyms_(context.options.Text("kallsyms")),
      release_(header.kernel_release),
      own_release_(KernelSetting(host_, "osrelease")),
      monotonic_clock_(!header.events.empty() && header.events[0].clock_id == CLOCK_MONOTONIC),
      timeline_(header, context) {
  if (!release_.empty())
    local_ = release_ == own_release_ && header.host_name == KernelSetting(host_, "hostname");
}

bool Machine::IsLocal(const std::deque<Image>& images) const {
  constexpr size_t kImagesTried = 512;  // Modules come first.
  if (local_.has_value()) return *local_;
  const auto end = images.begin() + static_cast<ptrdiff_t>(std::min(images.size(), kImagesTried));
  return std::any_of(images.begin(), end, [&](const Image& image) {
    if (image.kind != Image::Kind::kFile || image.inode.number == 0) return false;
    const absl::StatusOr<RegularFile> file = host_.Open(image.path);
    return file.ok() && SameDevice(InodeOf(*file), image.inode) &&
           SameFile(InodeOf(*file), image.inode);
  });
}

// Without a build id, only the inode and the times can show that a file is the recorded one.
MissingReason Machine::Judge(const Image& image, const RegularFile& file, bool local) const {
  const Inode inode = InodeOf(file);
  const bool same_device = image.inode.number != 0 && SameDevice(inode, image.inode);
  const bool same_file = SameFile(inode, image.inode) && (local || same_device);
  if (!same_file && !local) return MissingReason::kOtherMachine;
  // Overlays and btrfs show the kernel another device and inode than they show programs.
  if (!same_file && (same_device || inode.number == image.inode.number || image.path_reused))
    return MissingReason::kChanged;
  const uint64_t in_use_at = image.mapped_at != 0 ? image.mapped_at : image.sampled_at;
  if (timeline_.IsAfter(file.facts().modified, in_use_at)) return MissingReason::kChanged;
  // `cp -p` changes only the inode's time. So does the link that perf makes into its cache.
  const bool may_be_linked = same_file && file.facts().links > 1;
  return !may_be_linked && timeline_.IsAfter(file.facts().changed, in_use_at)
             ? MissingReason::kTouched
             : MissingReason::kNone;
}

bool Machine::WasReplaced(const Image& image) const {
  const absl::StatusOr<RegularFile> file = host_.Open(image.path);
  return !file.ok() || Judge(image, *file, false) != MissingReason::kNone;
}

MissingReason Machine::WithRoot(MissingReason verdict, const std::string& path,
                                bool& is_verified) const {
  if (!finder_.has_root()) return verdict;
  // With `--symfs /` the user speaks for this machine's file, but not against the evidence.
  const bool is_copy = host_.FactsOf(finder_.Rooted(path)).identity != host_.FactsOf(path).identity;
  if (!is_copy && (verdict == MissingReason::kChanged || verdict == MissingReason::kOtherProcess))
    return verdict;
  is_verified = !is_copy && verdict == MissingReason::kNone;
  return MissingReason::kNone;
}

std::string Machine::SeenFromHere(const Image& image, const std::string& path, bool local) const {
  if (!local || finder_.has_root()) return path;
  const std::string inside = absl::StrCat("/proc/", image.pid, "/root", path);
  const FileFacts facts = host_.FactsOf(inside);
  const bool differs = facts.exists() && facts.identity != host_.FactsOf(path).identity;
  return differs && timeline_.IsRunning(image.pid,
                                        image.mapped_at != 0 ? image.mapped_at : image.sampled_at)
             ? inside
             : path;
}

// A runtime in a container names its map by the pid that it has there.
std::string Machine::PathOfJitMap(const Image& image, bool local) const {
  const std::string status =
      local ? host_.ReadWhole(absl::StrCat("/proc/", image.pid, "/status")) : "";
  absl::string_view pids = absl::ClippedSubstr(status, status.find("NSpid:"));
  const std::string own = absl::StrCat("/tmp/perf-", LastWord(TakeLine(pids)), ".map");
  const std::string seen = SeenFromHere(image, own, local);
  return seen != own ? seen : image.path;
}

Machine::Code Machine::OpenCode(const Image& image, bool local) const {
  const std::string path = SeenFromHere(image, image.path, local);
  Code code;
  if (!image.build_id.empty()) code.file = finder_.ByBuildId(path, image.build_id);
  if (code.file == nullptr) code = OpenAtPath(image, path, local);
  if (code.file == nullptr && image.build_id.empty()) {
    if (auto offered = finder_.ByName(path))
      code = {std::move(offered), MissingReason::kNone, /*is_verified=*/false};
  }
  code.path = path;
  return code;
}

Machine::Code Machine::OpenAtPath(const Image& image, const std::string& path, bool local) const {
  if (image.kind == Image::Kind::kVdso) {
    // As in perf, this machine's own stands in only where the recording has no build ids.
    const bool fits = local && image.build_id.empty() && !image.is_32_bit;
    std::unique_ptr<symbols::ElfFile> own =
        fits ? symbols::ElfFile::CopyOf(OwnVdsoImage()) : nullptr;
    return own != nullptr ? Code{std::move(own)} : Code{nullptr, MissingReason::kNotFound};
  }
  std::unique_ptr<symbols::ElfFile> file = finder_.Open(finder_.Rooted(path));
  if (file == nullptr || file->IsDebugOnly()) return {nullptr, MissingReason::kNotFound};
  if (!image.build_id.empty()) return {nullptr, MissingReason::kChanged};
  Code code;
  code.missing_reason = WithRoot(Judge(image, *file->file(), local), image.path, code.is_verified);
  if (code.missing_reason == MissingReason::kNone) code.file = std::move(file);
  return code;
}

std::string Machine::OwnKernelBuildId() const {
  const std::string notes = host_.ReadWhole("/sys/kernel/notes");
  const auto padded = [](uint64_t size) { return (size + 3) / 4 * 4; };
  for (Cursor cursor(notes, false); !cursor.rest().empty();) {
    const uint32_t name_size = cursor.U32();
    const uint32_t size = cursor.U32();
    const uint32_t type = cursor.U32();
    const absl::string_view name = cursor.Text(padded(name_size));
    const absl::string_view content = cursor.Bytes(padded(size)).substr(0, size);
    if (type == NT_GNU_BUILD_ID && name == "GNU") return absl::BytesToHexString(content);
  }
  return "";
}

std::unique_ptr<symbols::Kallsyms> Machine::OpenKallsyms(const Image& kernel, bool local) const {
  using symbols::Kallsyms;
  if (!given_kallsyms_.empty()) return Kallsyms::Read(host_, given_kallsyms_);
  const std::string& id = kernel.build_id;
  if (!id.empty()) {
    if (auto cached = Kallsyms::Read(host_, finder_.Cached(id, "kallsyms"))) return cached;
  }
  if (id.empty() ? !local : !symbols::SameBuildId(id, OwnKernelBuildId())) return nullptr;
  std::unique_ptr<Kallsyms> own = Kallsyms::Read(host_, "/proc/kallsyms");
  // A kernel can be rebuilt under its old release, so without a build id it must not have moved.
  if (own != nullptr && id.empty() && own->AddressOf(kernel.anchor) != kernel.anchor_address)
    return nullptr;
  return own;
}

std::unique_ptr<symbols::ElfFile> Machine::OpenVmlinux(const Image& kernel) const {
  if (kernel.build_id.empty()) return nullptr;
  for (const std::string& path :
       {absl::StrCat("/usr/lib/debug/boot/vmlinux-", release_),
        absl::StrCat("/usr/lib/debug/lib/modules/", release_, "/vmlinux"),
        absl::StrCat("/lib/modules/", release_, "/build/vmlinux"),
        absl::StrCat("/boot/vmlinux-", release_), std::string("/vmlinux")}) {
    if (auto file = finder_.ByBuildId(path, kernel.build_id)) return file;
  }
  return nullptr;
}

Machine::Jit Machine::OpenJitDump(const Image& image, bool local) const {
  if (image.jit_dump.empty()) return {.missing_reason = MissingReason::kNotFound};
  const absl::StatusOr<RegularFile> file =
      host_.Open(finder_.Rooted(SeenFromHere(image, image.jit_dump, local)));
  if (!file.ok() || file->size() == 0) return {.missing_reason = MissingReason::kNotFound};
  const Inode inode = InodeOf(*file);
  const bool replaced =
      SameDevice(inode, image.jit_dump_inode) && !SameFile(inode, image.jit_dump_inode);
  Jit jit;
  jit.missing_reason = WithRoot(!local     ? MissingReason::kOtherMachine
                                : replaced ? MissingReason::kOtherProcess
                                           : MissingReason::kNone,
                                image.jit_dump, jit.is_verified);
  if (jit.missing_reason == MissingReason::kNone)
    jit.code = JitCode::FromDump(*file, monotonic_clock_);
  return jit;
}

// Nothing removes a perf map, so it outlives its process, whose pid is used again.
Machine::Jit Machine::OpenJitMap(const Image& image, bool local) const {
  constexpr int64_t kLastWriteAfterExit = 2'000'000'000;
  const std::string path = finder_.Rooted(PathOfJitMap(image, local));
  const absl::StatusOr<RegularFile> file = host_.Open(path);
  if (!file.ok()) return {.missing_reason = MissingReason::kNotFound};
  const int64_t written = file->facts().modified;
  MissingReason verdict = MissingReason::kNone;
  if (!local) {
    verdict = MissingReason::kOtherMachine;
  } else if (timeline_.IsBeforeProcess(written, image.pid, image.mapped_at)) {
    verdict = MissingReason::kOtherProcess;
  } else if (image.ended_at != 0 &&
             timeline_.IsAfter(written - kLastWriteAfterExit, image.ended_at)) {
    verdict = MissingReason::kTouched;
  }
  Jit jit;
  jit.missing_reason = WithRoot(verdict, image.path, jit.is_verified);
  if (jit.missing_reason == MissingReason::kNone)
    jit.code = JitCode::FromMap(host_.ReadWhole(path));
  return jit;
}

}  // namespace profconv::perf_data
