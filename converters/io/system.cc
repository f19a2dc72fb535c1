#include "converters/io/system.h"

#include <elf.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <thread>

#include "converters/io/descriptor.h"

namespace profconv {
namespace {

std::optional<int64_t> ReadClock(clockid_t clock) {
  timespec now{};
  if (clock_gettime(clock, &now) != 0) return std::nullopt;
  return int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

// By default perf uses the scheduler's clock, which drifts away from all that clock_gettime() can
// read. So this has the kernel stamp a record: that of mapping the event's own buffer.
std::optional<int64_t> ReadSchedulerClock() {
  perf_event_attr attr{};
  attr.size = sizeof attr;
  attr.type = PERF_TYPE_SOFTWARE;
  attr.config = PERF_COUNT_SW_DUMMY;
  attr.sample_type = PERF_SAMPLE_TIME;
  attr.exclude_kernel = attr.exclude_hv = attr.mmap_data = attr.sample_id_all = 1;
  const Descriptor event(syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
  const size_t page = sysconf(_SC_PAGESIZE);
  void* buffer = mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, event.number(), 0);
  if (buffer == MAP_FAILED) return std::nullopt;
  const char* record = static_cast<const char*>(buffer) + page;
  perf_event_header header{};
  std::memcpy(&header, record, sizeof header);
  std::optional<int64_t> time;
  if (header.size >= sizeof header + sizeof *time && header.size <= page)
    std::memcpy(&time.emplace(), record + header.size - sizeof *time, sizeof *time);
  munmap(buffer, 2 * page);
  return time;
}

}  // namespace

int CountCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
}

void EnlargePipe(int descriptor) { fcntl(descriptor, F_SETPIPE_SZ, 1 << 20); }

uint32_t GenerationOfInode(int descriptor) {
  uint32_t generation[2] = {};  // The call is declared with a long, and fills an int.
  ioctl(descriptor, FS_IOC_GETVERSION, generation);
  return generation[0];
}

absl::string_view OwnVdsoImage() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr || header->e_ident[EI_CLASS] != ELFCLASS64) return {};
  return {reinterpret_cast<const char*>(header),
          header->e_shoff + size_t{header->e_shnum} * header->e_shentsize};
}

std::optional<int64_t> OriginOfPerfClock(std::optional<int> clock_id) {
  const std::optional<int64_t> now = clock_id ? ReadClock(*clock_id) : ReadSchedulerClock();
  return now.has_value() ? std::optional(WallClock() - *now) : std::nullopt;
}

int64_t WallClock() { return ReadClock(CLOCK_REALTIME).value_or(0); }

}  // namespace profconv
