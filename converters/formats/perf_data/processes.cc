#include "converters/formats/perf_data/processes.h"

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/path.h"

namespace profconv::perf_data {
namespace {

// Bits of a record's `misc`.
constexpr uint16_t kMapsData = 1 << 13;
constexpr uint16_t kMadeUpFork = 1 << 13;
constexpr uint16_t kHasBuildId = 1 << 14;

constexpr uint32_t kProtExec = 4;
constexpr uint32_t kMapHugeTlb = 0x40000;
constexpr absl::string_view kKernelName = "[kernel.kallsyms]";
// Samples may follow a thread's exit, so it is forgotten only after this many more have exited.
constexpr size_t kExitedThreadsKept = 4096;

bool IsAnonymous(absl::string_view path) {
  constexpr absl::string_view kPrefixes[] = {
      "//anon", "/dev/zero", "/anon_hugepage", "[stack",
      "[heap]", "/SYSV",     "[anon:",         "/memfd:doublemapper"};
  return std::any_of(std::begin(kPrefixes), std::end(kPrefixes),
                     [&](absl::string_view prefix) { return absl::StartsWith(path, prefix); });
}

std::string PathOfPerfMap(int32_t pid) { return absl::StrCat("/tmp/perf-", pid, ".map"); }

uint64_t EndOf(uint64_t start, uint64_t size) { return start + std::min(size, UINT64_MAX - start); }

}  // namespace

void AddressSpace::Map(uint64_t start, const Mapping& mapping) {
  if (start >= mapping.end) return;
  totals_.mappings -= mappings_.size();
  auto next = mappings_.upper_bound(start);
  if (next != mappings_.begin() && std::prev(next)->second.end > start) --next;
  while (next != mappings_.end() && next->first < mapping.end) {
    const auto [old_start, old] = *next;
    // A JIT maps the same memory again whenever it changes the protection.
    if (old.image != mapping.image || old.bias != mapping.bias) Touch();
    if (old_start < start) {
      (next++)->second.end = start;
    } else {
      next = mappings_.erase(next);
    }
    if (old.end > mapping.end) next = mappings_.emplace_hint(next, mapping.end, old);
  }
  mappings_.emplace_hint(next, start, mapping);
  totals_.mappings += mappings_.size();
}

void AddressSpace::Unmap(uint64_t start) {
  totals_.mappings -= mappings_.erase(start);
  Touch();
}

void AddressSpace::Inherit(const AddressSpace& parent) {
  totals_.mappings += parent.mappings_.size() - mappings_.size();
  mappings_ = parent.mappings_;
  Touch();
}

const AddressSpace::Mapping* AddressSpace::Find(uint64_t address) const {
  auto found = mappings_.upper_bound(address);
  if (found == mappings_.begin()) return nullptr;
  return address < (--found)->second.end ? &found->second : nullptr;
}

Thread& Processes::ThreadOf(int32_t pid, int32_t tid) {
  Thread& thread = threads_[tid];
  if (thread.space != nullptr && (thread.pid == pid || pid == -1)) return thread;
  thread = {.pid = pid, .comm = tid == 0 ? "swapper" : "", .serial = ++serials_};
  std::weak_ptr<AddressSpace>& shared = spaces_[pid];
  thread.space = shared.lock();
  if (thread.space == nullptr) shared = thread.space = std::make_shared<AddressSpace>(totals_);
  return thread;
}

size_t Processes::Bytes() const {
  constexpr size_t kMappingBytes = 80;
  constexpr size_t kThreadBytes = 256;
  return totals_.mappings * kMappingBytes + (threads_.size() + spaces_.size()) * kThreadBytes +
         image_bytes_;
}

bool Processes::Apply(const Record& record, Cursor body, uint64_t time) {
  now_ = time;
  if (record.type == kMmap || record.type == kMmap2) return ApplyMap(record, body);
  if (record.type == kKsymbol) ApplyKernelSymbol(body);
  if (record.type == kFork) Fork((record.misc & kMadeUpFork) == 0, body);
  if (record.type == kExit) Exit(body);
  if (record.type == kComm) {
    // After an exec the old mappings stay, as samples in the kernel still have the old user stack.
    constexpr size_t kMaxCommBytes = 64;
    const auto pid = static_cast<int32_t>(body.U32());
    Thread& thread = ThreadOf(pid, static_cast<int32_t>(body.U32()));
    thread.comm = std::string(body.Text().substr(0, kMaxCommBytes));
    thread.serial = ++serials_;
  }
  return body.ok();
}

void Processes::Fork(bool copies_mappings, Cursor& body) {
  const auto pid = static_cast<int32_t>(body.U32());
  const auto parent_pid = static_cast<int32_t>(body.U32());
  const auto tid = static_cast<int32_t>(body.U32());
  const auto parent_tid = static_cast<int32_t>(body.U32());
  if (!body.ok()) return;
  const Thread parent = ThreadOf(parent_pid, parent_tid);
  threads_.erase(tid);
  const bool is_new_process = pid != parent_pid && pid == tid;
  if (is_new_process) spaces_.erase(pid);
  Thread& child = ThreadOf(pid, tid);
  child.comm = parent.comm;
  if (is_new_process && copies_mappings) child.space->Inherit(*parent.space);
}

void Processes::Exit(Cursor& body) {
  body.U64();  // pid, ppid
  const auto thread = threads_.find(static_cast<int32_t>(body.U32()));
  if (thread == threads_.end()) return;
  if (thread->first == thread->second.pid) {
    const auto jit = last_with_path_.find(PathOfPerfMap(thread->first));
    if (jit != last_with_path_.end()) images_[jit->second].ended_at = now_;
  }
  exited_.emplace_back(thread->first, thread->second.serial);
  if (exited_.size() <= kExitedThreadsKept) return;
  const auto oldest = threads_.find(exited_.front().first);
  if (oldest != threads_.end() && oldest->second.serial == exited_.front().second) {
    const int32_t pid = oldest->second.pid;
    threads_.erase(oldest);
    if (spaces_[pid].expired()) spaces_.erase(pid);
  }
  exited_.pop_front();
}

bool Processes::ApplyMap(const Record& record, Cursor body) {
  MapRecord map{};
  map.pid = static_cast<int32_t>(body.U32());
  map.tid = static_cast<int32_t>(body.U32());
  map.start = body.U64();
  map.end = EndOf(map.start, body.U64());
  map.offset = body.U64();
  map.executable = (record.misc & kMapsData) == 0;
  if (record.type == kMmap2) {
    Cursor identity(body.Bytes(24), body.swapped());
    if ((record.misc & kHasBuildId) == 0) {
      map.image.inode = {identity.U32(), identity.U32(), identity.U64(), identity.U64()};
    } else if (const absl::string_view size = identity.Bytes(4); identity.ok()) {
      map.image.build_id =
          absl::BytesToHexString(identity.rest().substr(0, static_cast<uint8_t>(size[0])));
    }
    map.executable = (body.U32() & kProtExec) != 0;
    map.huge = (body.U32() & kMapHugeTlb) != 0;
  }
  map.image.path = std::string(body.Text());
  if (!body.ok()) return false;
  if (record.mode() == CpuMode::kKernel) {
    MapInKernel(std::move(map));
  } else if (record.mode() != CpuMode::kGuestKernel && record.mode() != CpuMode::kGuestUser) {
    MapInProcess(std::move(map));
  }
  return true;
}

void Processes::MapInKernel(MapRecord map) {
  Image& image = map.image;
  image.kind = Image::Kind::kModule;
  if (absl::string_view anchor = image.path; absl::ConsumePrefix(&anchor, kKernelName)) {
    image.kind = Image::Kind::kKernel;
    image.anchor = std::string(anchor);
    image.anchor_address = map.offset;
    image.path = std::string(kKernelName);
    // Where it may not know the kernel's place, perf writes zeros.
    if (map.end == 0) map.end = UINT64_MAX;
    // Old versions let the kernel start at 0, under its modules.
    if (map.offset > map.start && map.offset < map.end) map.start = map.offset;
  }
  kernel_.Map(map.start, {map.end, 0, Intern(std::move(image), map.start, map.end), true});
}

void Processes::MapInProcess(MapRecord map) {
  AddressSpace& space = *ThreadOf(map.pid, map.tid).space;
  Image& image = map.image;
  const Image jit{.kind = Image::Kind::kJit, .path = PathOfPerfMap(map.pid), .pid = map.pid};
  image.pid = map.pid;
  uint64_t bias = map.start - map.offset;
  if (IsAnonymous(image.path) || (map.huge && !absl::StartsWith(image.path, "/"))) {
    image = map.executable ? jit : Image{.path = image.path};
    bias = 0;
  } else if (image.path == "[vdso]") {
    image.kind = Image::Kind::kVdso;
    image.is_32_bit = map.start <= UINT32_MAX;
    bias = map.start;
  } else if (absl::StartsWith(BaseName(image.path), "jit-") &&
             absl::EndsWith(image.path, ".dump")) {
    Image& code = images_[Intern(jit, 0, 0)];
    code.jit_dump = image.path;
    code.jit_dump_inode = image.inode;
    space.Touch();
  } else if (absl::StartsWith(image.path, "/")) {
    image.kind = Image::Kind::kFile;
  }
  const ImageId id = map.executable ? Intern(std::move(image), map.start - bias, map.end - bias)
                                    : Intern(std::move(image), 0, 0);
  space.Map(map.start, {map.end, bias, id, map.executable});
}

void Processes::ApplyKernelSymbol(Cursor& body) {
  constexpr uint16_t kUnregisters = 1;
  const uint64_t start = body.U64();
  const uint64_t end = EndOf(start, body.U32());
  body.U16();
  const bool goes = (body.U16() & kUnregisters) != 0;
  Image image{.kind = Image::Kind::kKernelSymbol, .path = std::string(body.Text())};
  if (!body.ok()) return;
  if (goes) return kernel_.Unmap(start);
  kernel_.Map(start, {end, 0, Intern(std::move(image), start, end), true});
}

ImageId Processes::Intern(Image image, uint64_t start, uint64_t end) {
  const Inode inode = image.inode;
  const std::string key = absl::StrCat(static_cast<int>(image.kind), " ", image.is_32_bit, " ",
                                       inode.major, " ", inode.minor, " ", inode.number, " ",
                                       inode.generation, " ", image.build_id, " ", image.path);
  const auto [entry, added] = image_ids_.try_emplace(key, images_.size());
  const ImageId id = entry->second;
  if (added) {
    image_bytes_ += 2 * sizeof image + 3 * key.size();
    Image& earlier = images_[std::exchange(last_with_path_[image.path], id)];
    const Inode& other = earlier.inode;
    const bool regenerated =
        other.generation != inode.generation && other.generation != 0 && inode.generation != 0;
    if (other.number != 0 && inode.number != 0 && (other.number != inode.number || regenerated))
      earlier.path_reused = true;
    image.path_reused = earlier.path_reused;
    image.mapped_at = now_;
    images_.push_back(std::move(image));
  }
  if (Image& known = images_[id]; start < end) {
    known.start = known.end == 0 ? start : std::min(known.start, start);
    known.end = std::max(known.end, end);
  }
  return id;
}

}  // namespace profconv::perf_data
