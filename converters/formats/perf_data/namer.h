// Gives the functions at the places of one image.

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "converters/formats/perf_data/machine.h"
#include "converters/symbols/binary.h"

namespace profconv::perf_data {

struct Place {
  uint64_t address = 0;  // In the image. For a return address, one less.
  // When it was first seen, and when a JIT put other code there.
  uint64_t time = 0;
  uint64_t until = UINT64_MAX;
  bool is_return = false;  // In a call chain, which does not tell calls from signals.
};

class Namer {
 public:
  virtual ~Namer() = default;
  // Gives all places that will be asked for.
  virtual void Prepare(absl::Span<const Place> /*places*/, int /*threads*/) {}
  // Adds the function at a place, then those inlined into it, or nothing. Their texts last as long
  // as the namer. Returns false if the name may be that of other code which had the same address.
  virtual bool Name(const Place& /*place*/, std::vector<symbols::SourceFrame>& /*frames*/) {
    return true;
  }

  MissingReason missing_reason = MissingReason::kNone;
  bool is_verified = true;  // As in Machine::Code.
  std::string build_id;     // Of the file that was found.
};

// The symbols of the kernel, which its modules share.
struct KernelSymbols {
  static KernelSymbols Load(const Machine& machine, const Image& kernel, bool local,
                            symbols::Wanted wanted);

  std::unique_ptr<symbols::Kallsyms> list;
  std::unique_ptr<symbols::Binary> vmlinux;  // Only if there is no list.
  uint64_t shift = 0;                        // From a recorded address to one of theirs.
  MissingReason missing_reason = MissingReason::kNone;
};

std::unique_ptr<Namer> NoNames(MissingReason missing_reason);
std::unique_ptr<Namer> FileNamer(const Machine& machine, const Image& image, bool local,
                                 symbols::Wanted wanted);
std::unique_ptr<Namer> JitNamer(const Machine& machine, const Image& image, bool local);
// For any image in the kernel. `kernel` must outlive the namer.
std::unique_ptr<Namer> KernelNamer(const KernelSymbols& kernel, const Image& image);

}  // namespace profconv::perf_data
