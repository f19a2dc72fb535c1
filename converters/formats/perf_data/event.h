// An event that perf recorded: its perf_event_attr, which also gives the layout of its samples.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "converters/formats/perf_data/cursor.h"

namespace profconv::perf_data {

// The bits of `sample_type`, as far as a profile needs them.
enum Field : uint64_t {
  kIp = 1 << 0,
  kTid = 1 << 1,
  kTime = 1 << 2,
  kAddr = 1 << 3,
  kRead = 1 << 4,
  kCallchain = 1 << 5,
  kId = 1 << 6,
  kCpu = 1 << 7,
  kPeriod = 1 << 8,
  kStreamId = 1 << 9,
  kRaw = 1 << 10,
  kBranchStack = 1 << 11,
  kUserRegisters = 1 << 12,
  kUserStack = 1 << 13,
  kIdentifier = 1 << 16,
};

struct Event {
  // Attrs have grown with the kernel, so `attr` may be shorter or longer than today's.
  static Event Parse(absl::string_view attr, bool swapped);

  bool Has(Field field) const { return (fields & field) != 0; }
  // Whether it has a sample for each time that a thread leaves a CPU.
  bool SamplesEachSwitch() const;
  // The name that the recording gives, or else the one that perf would make up.
  std::string Name() const;

  std::string given_name;
  uint32_t type = 0;
  uint64_t config = 0;
  uint64_t period = 0;
  uint64_t fields = 0;
  uint64_t read_format = 0;
  uint64_t user_registers = 0;  // A bit for each that a sample holds.
  std::string modifiers;        // Such as "u" or "pp".
  std::string guest_modifiers;  // "H", "G" or both, where perf would add them.
  size_t max_frames = 0;
  bool inherited = false;
  bool stamps_all_records = false;  // sample_id_all
  std::optional<int> clock_id;      // Of perf record -k.
  bool branches_are_calls = false;  // --call-graph lbr
  bool branches_have_index = false;
  bool branches_have_counters = false;
};

struct Sample {
  uint64_t ip = 0;
  int32_t pid = -1;
  int32_t tid = -1;
  uint64_t time = 0;
  int64_t cpu = -1;
  uint64_t period = 0;
  // These are arrays of 64-bit words.
  absl::string_view counters;  // For each, `counter_words` words, which start with its value.
  size_t counter_words = 0;
  size_t counter_id_word = 0;  // 0 if counters have no ids.
  absl::string_view chain;
  absl::string_view raw;       // The fields of a tracepoint.
  absl::string_view branches;  // For each: from, to and flags.
  absl::string_view registers;
  bool is_32_bit = false;
  absl::string_view stack;
};

// Nothing if the body is too short for its fields.
std::optional<Sample> ParseSample(const Event& event, Cursor body);

// The id and the time of a record of the kernel, or 0 if it has none. A sample has them near its
// start, and any other record at its end.
uint64_t IdOf(const Event& event, bool is_sample, Cursor body);
uint64_t TimeOf(const Event& event, bool is_sample, Cursor body);
// The thread that a record other than a sample comes from, or -1.
int32_t TidOf(const Event& event, Cursor body);

}  // namespace profconv::perf_data
