#include "converters/formats/perf_data/call_chain.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/match.h"
#include "converters/base/prefetch.h"

namespace profconv::perf_data {
namespace {

// In a chain, these say whose addresses follow.
constexpr uint64_t kFirstMarker = -uint64_t{4095};
constexpr uint64_t kKernelMarker = -uint64_t{128};
constexpr uint64_t kUserMarker = -uint64_t{512};
constexpr uint64_t kDeferredMarker = -uint64_t{640};
constexpr uint64_t kHypervisorMarker = -uint64_t{32};
constexpr uint64_t kGuestKernelMarker = -uint64_t{2176};
constexpr uint64_t kGuestUserMarker = -uint64_t{2560};
constexpr uint64_t kGuestMarker = -uint64_t{2048};

// From perf's number of a register to DWARF's, or -1. On arm64 they are the same.
constexpr int kX64Numbers[] = {0,  3,  2,  1,  4, 5, 6,  7,  16, -1, -1, -1,
                               -1, -1, -1, -1, 8, 9, 10, 11, 12, 13, 14, 15};
constexpr int kX86Numbers[] = {0, 3, 1, 2, 6, 7, 5, 4, 8};
constexpr int kLinkRegister = 30;
constexpr uint64_t kAllArm64Registers = (uint64_t{1} << 33) - 1;

const symbols::Architecture* ArchitectureNamed(absl::string_view name) {
  if (name == "x86_64") return &symbols::kX64;
  if (name == "aarch64" || name == "arm64") return &symbols::kArm64;
  return name.size() == 4 && name[0] == 'i' && absl::EndsWith(name, "86") ? &symbols::kX86
                                                                          : nullptr;
}

std::optional<CpuMode> ModeOfMarker(uint64_t word) {
  if (word == kUserMarker) return CpuMode::kUser;
  if (word == kKernelMarker) return CpuMode::kKernel;
  if (word == kHypervisorMarker) return CpuMode::kHypervisor;
  if (word == kGuestKernelMarker) return CpuMode::kGuestKernel;
  if (word == kGuestUserMarker || word == kGuestMarker) return CpuMode::kGuestUser;
  return std::nullopt;  // Rubbish from code without frame pointers, such as -1.
}

}  // namespace

bool HasForeignStacks(const Header& header) {
  return !header.architecture.empty() && ArchitectureNamed(header.architecture) == nullptr &&
         std::any_of(header.events.begin(), header.events.end(),
                     [](const Event& event) { return event.Has(kUserStack); });
}

CallChain::CallChain(const Header& header, const AddressSpace& kernel, Sites& sites)
    : swapped_(header.swapped),
      architecture_(ArchitectureNamed(header.architecture)),
      names_architecture_(!header.architecture.empty()),
      kernel_(kernel),
      sites_(sites) {}

void CallChain::Begin(uint64_t time, const AddressSpace& space) {
  frames.clear();
  cookie.reset();
  lost_root = at_limit = false;
  kernel_frames_ = 0;
  time_ = time;
  space_ = &space;
}

inline void CallChain::Add(CpuMode mode, uint64_t address, bool is_return) {
  if (mode == CpuMode::kUser) {
    if (architecture_ == &symbols::kArm64) address &= symbols::kArm64.address_mask;
    frames.push_back(sites_.Find(*space_, address, is_return, time_));
    return;
  }
  // The kernel's chains run through interrupts, whose addresses follow no call.
  const SiteId site =
      mode == CpuMode::kKernel ? sites_.Find(kernel_, address, false, time_) : kUnknownSite;
  const bool is_kernel = mode == CpuMode::kKernel || mode == CpuMode::kGuestKernel;
  frames.push_back(site == kUnknownSite && is_kernel ? kUnknownKernelSite : site);
  kernel_frames_ = frames.size();
}

void CallChain::AddChain(absl::string_view chain, CpuMode mode) {
  bool is_return = false;
  for (Cursor words(chain, swapped_); !words.rest().empty();) {
    const uint64_t word = words.U64();
    if (word >= kFirstMarker) {
      if (word == kDeferredMarker && words.rest().size() == 8) {
        cookie = words.U64();
        return;
      }
      // Nothing follows the user part, so a marker in it is rubbish too.
      const std::optional<CpuMode> next = ModeOfMarker(word);
      if (next.has_value() && !(mode == CpuMode::kUser && is_return)) {
        mode = *next;
        is_return = false;
        continue;
      }
    }
    Add(mode, word, std::exchange(is_return, true));
  }
}

// Each record is a call that has not returned, the innermost first.
void CallChain::AddBranches(absl::string_view branches) {
  const bool has_leaf = frames.size() > kernel_frames_;
  frames.resize(kernel_frames_ + size_t{has_leaf});
  for (Cursor words(branches, swapped_); !words.rest().empty(); words.U64()) {
    const uint64_t from = words.U64();
    const uint64_t to = words.U64();
    if (frames.size() == kernel_frames_) Add(CpuMode::kUser, to, false);
    Add(CpuMode::kUser, from, false);
  }
}

// On arm64, a function that has made no frame record is missing its caller in the chain.
void CallChain::AddLinkRegister(const symbols::Registers& registers) {
  if (frames.size() == kernel_frames_ || !registers.Has(kLinkRegister)) return;
  const symbols::UnwindRule* rule = sites_.RuleOf(frames[kernel_frames_]);
  if (rule == nullptr || !rule->return_in_register) return;
  const uint64_t address = registers.values[kLinkRegister] & symbols::kArm64.address_mask;
  const SiteId caller = sites_.Find(*space_, address, true, time_);
  const auto place = frames.begin() + static_cast<ptrdiff_t>(kernel_frames_) + 1;
  if (place == frames.end() || *place != caller) frames.insert(place, caller);
}

const symbols::Architecture* CallChain::ArchitectureOf(const Event& event,
                                                       const Sample& sample) const {
  constexpr uint64_t kUsualX64Registers = 0xff0fff;
  const symbols::Architecture* machine = architecture_;
  // A recording whose perf was killed names no architecture, but the set of registers tells.
  if (!names_architecture_ && event.user_registers == kUsualX64Registers) machine = &symbols::kX64;
  if (!names_architecture_ && (event.user_registers & kAllArm64Registers) == kAllArm64Registers)
    machine = &symbols::kArm64;
  if (!sample.is_32_bit || machine == nullptr) return machine;
  return machine == &symbols::kArm64 ? nullptr : &symbols::kX86;
}

symbols::Registers CallChain::RegistersOf(const Event& event, const Sample& sample) const {
  const symbols::Architecture* machine = ArchitectureOf(event, sample);
  const absl::Span<const int> numbers =
      machine == &symbols::kX64 ? absl::MakeSpan(kX64Numbers) : absl::MakeSpan(kX86Numbers);
  symbols::Registers registers;
  if (machine == nullptr || sample.registers.empty()) return registers;
  Cursor words(sample.registers, swapped_);
  for (uint64_t left = event.user_registers; left != 0; left &= left - 1) {
    int number = std::countr_zero(left);
    if (machine != &symbols::kArm64)
      number = static_cast<size_t>(number) < numbers.size() ? numbers[number] : -1;
    const uint64_t value = words.U64();
    if (number >= 0 && number < symbols::kRegisterCount) registers.Set(number, value);
  }
  return registers;
}

void CallChain::Unwind(const Event& event, const Sample& sample) {
  using Step = symbols::Unwinder::Step;
  const symbols::Architecture* machine = ArchitectureOf(event, sample);
  const symbols::Registers registers = RegistersOf(event, sample);
  lost_root = true;
  if (machine == nullptr || !registers.Has(machine->pc) || !registers.Has(machine->sp)) return;
  frames.resize(kernel_frames_);
  // The record has waited for its turn, and left the cache.
  for (size_t at = 0; at < sample.stack.size(); at += 64) PrefetchMemory(&sample.stack[at]);
  symbols::Unwinder unwinder(*machine, registers, sample.stack);
  Step step = Step::kCaller;
  for (bool is_return = false; step == Step::kCaller;) {
    const SiteId site = sites_.Find(*space_, unwinder.pc() - uint64_t{is_return}, false, time_);
    // A return address outside all code shows that the last step went astray.
    if (is_return && !sites_.all()[site].executable) return;
    frames.push_back(site);
    const symbols::UnwindRule* rule = sites_.RuleOf(site);
    step = rule != nullptr ? unwinder.Follow(*rule) : unwinder.FollowFramePointer();
    is_return = rule == nullptr || !rule->signal;
  }
  lost_root = step == Step::kLost;
}

void CallChain::Trace(const Event& event, const Sample& sample, CpuMode mode,
                      const AddressSpace& space) {
  Begin(sample.time, space);
  AddChain(sample.chain, mode);
  at_limit = frames.size() == event.max_frames;
  if (frames.empty() && event.Has(kIp) && !(cookie.has_value() && mode == CpuMode::kUser))
    Add(mode, sample.ip, false);
  if (event.branches_are_calls && !sample.branches.empty()) {
    AddBranches(sample.branches);
    cookie.reset();
    at_limit = false;
  } else if (event.Has(kUserStack) && !sample.registers.empty()) {
    Unwind(event, sample);
    cookie.reset();
    if (lost_root) frames.push_back(kNotShownSite);
  } else if (architecture_ == &symbols::kArm64 && !sample.chain.empty()) {
    AddLinkRegister(RegistersOf(event, sample));
  }
}

void CallChain::TraceDeferred(absl::string_view chain, uint64_t time, const AddressSpace& space) {
  Begin(time, space);
  AddChain(chain, CpuMode::kUser);
}

}  // namespace profconv::perf_data
