// Cuts the data of a recording into records, and unpacks those of `perf record -z`.

#pragma once

#include <zstd.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <string>

#include "absl/types/span.h"
#include "converters/base/background.h"
#include "converters/base/memory_budget.h"
#include "converters/formats/perf_data/cursor.h"
#include "converters/io/expansion.h"
#include "converters/io/regular_file.h"
#include "converters/io/source.h"

namespace profconv::perf_data {

// Those below 64 are the kernel's, and the others perf's own.
enum RecordType : uint32_t {
  kMmap = 1,
  kLost = 2,
  kComm = 3,
  kExit = 4,
  kThrottle = 5,
  kFork = 7,
  kSample = 9,
  kMmap2 = 10,
  kLostSamples = 13,
  kSwitch = 14,
  kSwitchOnCpu = 15,
  kKsymbol = 17,
  kDeferredChain = 22,
  kLastKernelType = kDeferredChain,
  kAttr = 64,
  kEventType = 65,
  kTracingData = 66,
  kBuildId = 67,
  kFinishedRound = 68,
  kIdIndex = 69,
  kAuxtraceInfo = 70,
  kAuxtrace = 71,
  kEventUpdate = 78,
  kFeature = 80,
  kCompressed = 81,
  kCompressed2 = 83,
  kLastPerfType = 86,
};

// Where a record comes from: the low bits of its `misc`.
enum class CpuMode { kUnknown, kKernel, kUser, kHypervisor, kGuestKernel, kGuestUser };

struct Record {
  CpuMode mode() const { return static_cast<CpuMode>(misc & 7); }

  uint32_t type = 0;
  uint16_t misc = 0;
  absl::string_view body;
  std::shared_ptr<char[]> block;  // Keeps the body alive.
};

// `size` bytes of a file from `offset` on, or fewer if the file ends. The file must outlive it.
std::unique_ptr<Source> PartOfFile(const RegularFile& file, uint64_t offset, uint64_t size);

class RecordStream {
 public:
  // `source` must outlive the stream. With `reads_ahead`, a second thread reads the next block.
  RecordStream(Source& source, bool swapped, MemoryBudget& memory, bool reads_ahead = false)
      : source_(source),
        swapped_(swapped),
        stored_(memory),
        unpacked_(memory),
        background_(reads_ahead) {}

  // False at the end, after damage, and after a failure.
  bool Next(Record& record);

  // A failure to read, or to get memory.
  const absl::Status& status() const { return status_; }
  // Why the records end before the data does, or empty.
  const std::string& damage() const { return damage_; }
  // Whether the damage is only that the last record is not whole.
  bool is_cut() const;

 private:
  // Bytes that wait to be cut. A block is used again once no record refers to it.
  class Buffer {
   public:
    explicit Buffer(MemoryBudget& memory) : charge_(&memory) {}
    // Where the next bytes go. `waiting` may be used meanwhile.
    absl::StatusOr<absl::Span<char>> Room();
    // Adds that many bytes of the room to `waiting`.
    void Grow(size_t size);
    const std::shared_ptr<char[]>& block() const { return current_; }

    absl::string_view waiting;

   private:
    std::deque<std::shared_ptr<char[]>> blocks_;  // In the order of their use.
    std::shared_ptr<char[]> current_;
    MemoryCharge charge_;
  };

  bool Cut(Buffer& buffer, Record& record);
  void StartReading();
  bool ReadMore();
  void UnpackMore();
  void SkipPayload(uint64_t size);

  Source& source_;
  bool swapped_;
  Buffer stored_;
  Buffer unpacked_;
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> zstd_{nullptr, ZSTD_freeDCtx};
  ZSTD_inBuffer packed_{};
  bool unpacking_ = false;
  ExpansionLimit expansion_;
  absl::Status status_;
  std::string damage_;
  absl::StatusOr<size_t> read_;  // The result of:
  std::shared_ptr<Background::Task> reading_;
  Background background_;  // Last, since its task uses the rest.
};

}  // namespace profconv::perf_data
