#include "converters/formats/perf_data/event.h"

#include <bit>

#include "absl/strings/str_cat.h"
#include "absl/types/span.h"

namespace profconv::perf_data {
namespace {

constexpr size_t kKnownAttrBytes = 112;
constexpr size_t kDefaultMaxFrames = 127;

// The bits of `read_format`.
constexpr uint64_t kReadsTimes = 1 | 2;
constexpr uint64_t kReadsId = 4;
constexpr uint64_t kReadsGroup = 8;
constexpr uint64_t kReadsLost = 16;

// The bit fields of an attr, which a big-endian compiler fills from the other end of each byte.
class AttrFlags {
 public:
  enum Bit { kInherit = 1, kNoUser = 4, kNoKernel = 5, kNoHypervisor = 6, kPrecise = 15 };
  enum LaterBit { kSampleIdAll = 18, kNoHost = 19, kNoGuest = 20, kUseClockId = 25 };

  AttrFlags(absl::string_view bytes, bool swapped)
      : bytes_(bytes), big_endian_(swapped == (std::endian::native == std::endian::little)) {}

  bool Has(int bit) const {
    return (static_cast<uint8_t>(bytes_[bit / 8]) >> (big_endian_ ? 7 - bit % 8 : bit % 8) & 1) !=
           0;
  }

  std::string Modifiers() const {
    std::string text;
    if (Has(kNoUser) || Has(kNoKernel) || Has(kNoHypervisor))
      text = absl::StrCat(Has(kNoKernel) ? "" : "k", Has(kNoUser) ? "" : "u",
                          Has(kNoHypervisor) ? "" : "h");
    const int precision = Has(kPrecise + big_endian_) + 2 * Has(kPrecise + !big_endian_);
    return text.append(precision, 'p');
  }

  std::string GuestModifiers() const {
    if (!Has(kNoHost) && Has(kNoGuest) == Modifiers().empty()) return "";
    return absl::StrCat(Has(kNoHost) ? "" : "H", Has(kNoGuest) ? "" : "G");
  }

 private:
  absl::string_view bytes_;
  bool big_endian_;
};

std::string NameOfConfig(uint32_t type, uint64_t config) {
  constexpr absl::string_view kHardware[] = {"cycles",
                                             "instructions",
                                             "cache-references",
                                             "cache-misses",
                                             "branches",
                                             "branch-misses",
                                             "bus-cycles",
                                             "stalled-cycles-frontend",
                                             "stalled-cycles-backend",
                                             "ref-cycles"};
  constexpr absl::string_view kSoftware[] = {
      "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
      "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy"};
  constexpr absl::string_view kTypes[] = {"hardware", "software", "tracepoint",
                                          "cache",    "raw",      "breakpoint"};
  if (type == 0 && config < std::size(kHardware)) return std::string(kHardware[config]);
  if (type == 1 && config < std::size(kSoftware)) return std::string(kSoftware[config]);
  return absl::StrCat(type < std::size(kTypes) ? kTypes[type] : absl::StrCat("pmu-", type), " 0x",
                      absl::Hex(config));
}

void ParseCounters(uint64_t format, Cursor& body, Sample& sample) {
  const size_t times = std::popcount(format & kReadsTimes);
  const bool is_group = (format & kReadsGroup) != 0;
  const uint64_t count = is_group ? body.U64() : 1;
  // A group has its times once, before the counters. A lone counter has them after its value.
  if (is_group) body.Words(times);
  const size_t before_id = is_group ? 1 : 1 + times;
  sample.counter_words = before_id + std::popcount(format & (kReadsId | kReadsLost));
  if ((format & kReadsId) != 0) sample.counter_id_word = before_id;
  sample.counters = body.Words(count, sample.counter_words);
}

// The word that has these fields between itself and the start, or the end.
uint64_t WordBeyond(uint64_t fields, bool from_start, Cursor body) {
  const size_t between = size_t{8} * std::popcount(fields);
  body.Bytes(from_start ? between : body.rest().size() - between - 8);
  return body.U64();
}

}  // namespace

Event Event::Parse(absl::string_view attr, bool swapped) {
  std::string padded(attr.substr(0, kKnownAttrBytes));
  padded.resize(kKnownAttrBytes);
  Cursor cursor(padded, swapped);
  Event event;
  event.type = cursor.U32();
  cursor.U32();  // size
  event.config = cursor.U64();
  event.period = cursor.U64();
  event.fields = cursor.U64();
  event.read_format = cursor.U64();
  const AttrFlags flags(cursor.Bytes(8), swapped);
  event.modifiers = flags.Modifiers();
  event.guest_modifiers = flags.GuestModifiers();
  event.inherited = flags.Has(AttrFlags::kInherit);
  event.stamps_all_records = flags.Has(AttrFlags::kSampleIdAll);
  cursor.Words(3);  // wakeup_events, bp_type, config1, config2
  const uint64_t branch_type = cursor.U64();
  event.branches_are_calls = (branch_type >> 11 & 1) != 0;
  event.branches_have_index = (branch_type >> 17 & 1) != 0;
  event.branches_have_counters = (branch_type >> 19 & 1) != 0;
  event.user_registers = cursor.U64();
  cursor.U32();  // sample_stack_user
  const auto clock_id = static_cast<int>(cursor.U32());
  if (flags.Has(AttrFlags::kUseClockId)) event.clock_id = clock_id;
  cursor.Bytes(12);  // sample_regs_intr, aux_watermark
  event.max_frames = cursor.U16();
  if (event.max_frames == 0) event.max_frames = kDefaultMaxFrames;
  return event;
}

std::string Event::Name() const {
  if (!given_name.empty()) return given_name;
  return absl::StrCat(NameOfConfig(type, config), modifiers.empty() ? "" : ":", modifiers);
}

bool Event::SamplesEachSwitch() const {
  const bool counts_switches = (type == 1 && config == 3) || given_name == "sched:sched_switch";
  return counts_switches && period == 1 && Has(kTid) && Has(kTime);
}

std::optional<Sample> ParseSample(const Event& event, Cursor body) {
  Sample sample;
  if (event.Has(kIdentifier)) body.U64();
  if (event.Has(kIp)) sample.ip = body.U64();
  if (event.Has(kTid)) {
    sample.pid = static_cast<int32_t>(body.U32());
    sample.tid = static_cast<int32_t>(body.U32());
  }
  if (event.Has(kTime)) sample.time = body.U64();
  body.Words(event.Has(kAddr) + event.Has(kId) + event.Has(kStreamId));
  if (event.Has(kCpu)) {
    sample.cpu = body.U32();
    body.U32();
  }
  sample.period = event.Has(kPeriod) ? body.U64() : event.period;
  if (event.Has(kRead)) ParseCounters(event.read_format, body, sample);
  if (event.Has(kCallchain)) sample.chain = body.Words(body.U64());
  if (event.Has(kRaw)) {
    Cursor raw = body;
    const uint32_t size = raw.U32();
    sample.raw = body.Bytes(body.U32());
    // Newer perf has an off-CPU sample's thread, period and chain here, and not in their own
    // fields.
    if (event.given_name == "offcpu-time" && size >= 4 * sizeof(uint64_t)) {
      sample.pid = static_cast<int32_t>(raw.U32());
      sample.tid = static_cast<int32_t>(raw.U32());
      sample.period = raw.U64();
      sample.chain = raw.Words(raw.U64());

      if (!raw.ok()) return std::nullopt;
    }
  }
  if (event.Has(kBranchStack)) {
    const uint64_t count = body.U64();
    if (event.branches_have_index) body.U64();
    sample.branches = body.Words(count, 3);
    if (event.branches_have_counters) body.Words(count);
  }
  if (event.Has(kUserRegisters)) {
    const uint64_t abi = body.U64();
    sample.is_32_bit = abi == 1;
    if (abi != 0) sample.registers = body.Words(std::popcount(event.user_registers));
  }
  if (event.Has(kUserStack)) {
    sample.stack = body.Bytes(body.U64());
    if (!sample.stack.empty()) sample.stack = sample.stack.substr(0, body.U64());
  }
  if (!body.ok()) return std::nullopt;
  return sample;
}

uint64_t IdOf(const Event& event, bool is_sample, Cursor body) {
  if (!is_sample && !event.stamps_all_records) return 0;
  if (event.Has(kIdentifier)) return WordBeyond(0, is_sample, body);
  if (!event.Has(kId)) return 0;
  const uint64_t between = is_sample ? kIp | kTid | kTime | kAddr : kStreamId | kCpu;
  return WordBeyond(event.fields & between, is_sample, body);
}

int32_t TidOf(const Event& event, Cursor body) {
  if (!event.Has(kTid) || !event.stamps_all_records) return -1;
  const size_t after =
      size_t{8} * std::popcount(event.fields & (kTime | kId | kStreamId | kCpu | kIdentifier));
  body.Bytes(body.rest().size() - after - 4);
  const auto tid = static_cast<int32_t>(body.U32());
  return body.ok() ? tid : -1;
}

uint64_t TimeOf(const Event& event, bool is_sample, Cursor body) {
  // Samples are not put in order of time unless the mappings that they need can be.
  if (!event.Has(kTime) || !event.stamps_all_records) return 0;
  const uint64_t between = is_sample ? kIp | kTid : kId | kStreamId | kCpu;
  return WordBeyond(event.fields & (between | kIdentifier), is_sample, body);
}

}  // namespace profconv::perf_data
