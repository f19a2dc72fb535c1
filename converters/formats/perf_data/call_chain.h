// The frames of a sample, from its call chain, its branch records or its copy of the stack.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "converters/formats/perf_data/header.h"
#include "converters/formats/perf_data/sites.h"
#include "converters/symbols/unwinder.h"

namespace profconv::perf_data {

// Whether the recording has copies of stacks of a machine that profconv cannot unwind.
bool HasForeignStacks(const Header& header);

class CallChain {
 public:
  CallChain(const Header& header, const AddressSpace& kernel, Sites& sites);

  void Trace(const Event& event, const Sample& sample, CpuMode mode, const AddressSpace& space);
  // For the user part that the kernel has delivered later, in a record of its own.
  void TraceDeferred(absl::string_view chain, uint64_t time, const AddressSpace& space);

  // These describe the last trace.
  std::vector<SiteId> frames;      // Leaf first.
  std::optional<uint64_t> cookie;  // The user part follows in a record that has this cookie.
  bool lost_root = false;          // Unwinding ended early, so the last frame is [not shown].
  bool at_limit = false;           // The kernel stopped at its limit of frames.

 private:
  void Begin(uint64_t time, const AddressSpace& space);
  void Add(CpuMode mode, uint64_t address, bool is_return);
  void AddChain(absl::string_view chain, CpuMode mode);
  void AddBranches(absl::string_view branches);
  void AddLinkRegister(const symbols::Registers& registers);
  void Unwind(const Event& event, const Sample& sample);
  const symbols::Architecture* ArchitectureOf(const Event& event, const Sample& sample) const;
  symbols::Registers RegistersOf(const Event& event, const Sample& sample) const;

  bool swapped_;
  const symbols::Architecture* architecture_;  // Null if the header names none that is known.
  bool names_architecture_;
  const AddressSpace& kernel_;
  Sites& sites_;
  const AddressSpace* space_ = nullptr;
  uint64_t time_ = 0;
  size_t kernel_frames_ = 0;
};

}  // namespace profconv::perf_data
