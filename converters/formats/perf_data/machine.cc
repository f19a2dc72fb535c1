#include "converters/formats/perf_data/machine.h"

#include <linux/fs.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace profconv::perf_data {
namespace {

struct FileState {
  Inode inode;
  int64_t written_at = 0;
  int64_t changed_at = 0;  // Also by a rename, and by an installer that sets the time of writing.
};

std::optional<FileState> StateOf(const Host& host, const std::string& path) {
  const absl::StatusOr<RegularFile> file = host.Open(path);
  struct stat info {};
  if (!file.ok() || fstat(file->descriptor().number(), &info) != 0) return std::nullopt;
  uint32_t generation[2] = {};  // The call is declared with a long, and fills an int.
  ioctl(file->descriptor().number(), FS_IOC_GETVERSION, generation);
  const auto nanoseconds = [](const timespec& time) {
    return std::clamp<int64_t>(time.tv_sec, 0, int64_t{1} << 33) * 1'000'000'000 + time.tv_nsec;
  };
  return FileState{{major(info.st_dev), minor(info.st_dev), info.st_ino, generation[0]},
                   nanoseconds(info.st_mtim),
                   nanoseconds(info.st_ctim)};
}

bool SameDevice(const Inode& a, const Inode& b) { return a.major == b.major && a.minor == b.minor; }

// ext4 gives a rebuilt file the number of the old one, but another generation.
bool SameFile(const Inode& a, const Inode& b) {
  return a.number == b.number &&
         (a.generation == b.generation || a.generation == 0 || b.generation == 0);
}

std::string KernelSetting(const Host& host, absl::string_view name) {
  const std::string text = symbols::ReadWhole(host, absl::StrCat("/proc/sys/kernel/", name));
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
      monotonic_clock_(!header.events.empty() && header.events[0].monotonic_clock) {
  if (!release_.empty())
    local_ = release_ == own_release_ && header.host_name == KernelSetting(host_, "hostname");
  if (context.path.empty()) return;
  if (const std::optional<FileState> state = StateOf(host_, context.path))
    recorded_at_ = state->written_at;
}

bool Machine::IsLocal(const std::deque<Image>& images) const {
  constexpr size_t kImagesTried = 512;  // Modules come first.
  if (local_.has_value()) return *local_;
  const auto end = images.begin() + static_cast<ptrdiff_t>(std::min(images.size(), kImagesTried));
  return std::any_of(images.begin(), end, [&](const Image& image) {
    if (image.kind != Image::Kind::kFile || image.inode.number == 0) return false;
    const std::optional<FileState> state = StateOf(host_, image.path);
    return state && SameDevice(state->inode, image.inode) && SameFile(state->inode, image.inode);
  });
}

// Without a build id, only the inode and the times can show that a file is the recorded one.
Lack Machine::Judge(const Image& image, bool local) const {
  const std::optional<FileState> state = StateOf(host_, image.path);
  if (!state.has_value()) return Lack::kNotFound;
  const bool same_device = image.inode.number != 0 && SameDevice(state->inode, image.inode);
  if (SameFile(state->inode, image.inode) && (local || same_device))
    return state->written_at <= recorded_at_ ? Lack::kNone : Lack::kChanged;
  if (!local) return Lack::kOtherMachine;
  // Overlays and btrfs show the kernel another device and inode than they show programs.
  const bool replaced = same_device || state->inode.number == image.inode.number ||
                        image.path_reused || state->changed_at > recorded_at_;
  return replaced ? Lack::kChanged : Lack::kNone;
}

Machine::Code Machine::OpenCode(const Image& image, bool local) const {
  if (!image.build_id.empty()) {
    if (auto file = finder_.ByBuildId(image.path, image.build_id)) return {std::move(file)};
  }
  if (image.kind == Image::Kind::kVdso) {
    // As in perf, this machine's own stands in only where the recording has no build ids.
    const bool fits = local && image.build_id.empty() && !image.is_32_bit;
    std::unique_ptr<symbols::ElfFile> own = fits ? OwnVdso() : nullptr;
    return own != nullptr ? Code{std::move(own)} : Code{nullptr, Lack::kNotFound};
  }
  std::unique_ptr<symbols::ElfFile> file = finder_.Open(finder_.Rooted(image.path));
  if (file == nullptr || file->IsDebugOnly()) return {nullptr, Lack::kNotFound};
  if (!image.build_id.empty()) return {nullptr, Lack::kChanged};
  // With --symfs, the user vouches for the files.
  const Lack lack = finder_.has_root() ? Lack::kNone : Judge(image, local);
  return {lack == Lack::kNone ? std::move(file) : nullptr, lack};
}

std::unique_ptr<symbols::ElfFile> Machine::OwnVdso() const {
  const uint64_t address = getauxval(AT_SYSINFO_EHDR);
  if (own_release_.empty() || address == 0) return nullptr;  // The host allows no access.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(address);
  if (header->e_ident[EI_CLASS] != ELFCLASS64) return nullptr;
  const size_t size = header->e_shoff + size_t{header->e_shnum} * header->e_shentsize;
  return symbols::ElfFile::CopyOf({reinterpret_cast<const char*>(header), size});
}

std::string Machine::OwnKernelBuildId() const {
  const std::string notes = symbols::ReadWhole(host_, "/sys/kernel/notes");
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

JitCode Machine::OpenJitDump(const Image& image, bool local) const {
  if (image.jit_dump.empty() || (!local && !finder_.has_root())) return {};
  const absl::StatusOr<RegularFile> file = host_.Open(finder_.Rooted(image.jit_dump));
  return file.ok() && file->size() > 0 ? JitCode::FromDump(*file, monotonic_clock_) : JitCode();
}

JitCode Machine::OpenJitMap(const Image& image, bool local) const {
  if (!local && !finder_.has_root()) return {};
  return JitCode::FromMap(symbols::ReadWhole(host_, finder_.Rooted(image.path)));
}

}  // namespace profconv::perf_data
