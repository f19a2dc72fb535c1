#include "converters/formats/perf_data/namer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "converters/base/path.h"

namespace profconv::perf_data {
namespace {

using SourceFrames = std::vector<symbols::SourceFrame>;

class NamesOfFile final : public Namer {
 public:
  explicit NamesOfFile(std::unique_ptr<symbols::Binary> binary) : binary_(std::move(binary)) {}

  void Prepare(absl::Span<const Place> places, int threads) override {
    std::vector<uint64_t> offsets;
    for (const Place& place : places) offsets.push_back(place.address);
    binary_->Prepare(offsets, threads);
    if (!binary_->is_intact()) missing_reason = MissingReason::kChanged;
  }

  bool Name(const Place& place, SourceFrames& frames) override {
    absl::Span<const symbols::SourceFrame> found = binary_->AtOffset(place.address);
    // A signal handler returns to the first byte of a function that never called it.
    if (found.empty() && place.is_return && binary_->has_all_symbols())
      found = binary_->AtOffset(place.address + 1);
    frames.insert(frames.end(), found.begin(), found.end());
    return true;
  }

 private:
  std::unique_ptr<symbols::Binary> binary_;
};

class NamesOfJit final : public Namer {
 public:
  NamesOfJit(Machine::Jit dump, Machine::Jit map)
      : dump_(std::move(dump.code)), map_(std::move(map.code)) {
    if (dump_.empty() && map_.empty())
      missing_reason =
          std::max({MissingReason::kNotFound, dump.missing_reason, map.missing_reason});
    is_verified = dump.is_verified && map.is_verified;
  }

  bool Name(const Place& place, SourceFrames& frames) override {
    JitCode::Answer answer = dump_.Find(place.address, place.time);
    // The dump has grown since the site was made, as happens when perf's output is piped.
    answer.ambiguous |= answer.until != place.until;
    if (answer.name.empty()) answer = map_.Find(place.address, place.time);
    if (!answer.name.empty()) frames.push_back({answer.name, answer.file, answer.line});
    return !answer.ambiguous;
  }

 private:
  JitCode dump_;
  JitCode map_;
};

// "nf_tables" for /lib/modules/6.1/nf-tables.ko.xz, or for [nf_tables].
std::string ModuleName(absl::string_view path) {
  const absl::string_view file = BaseName(path);
  return absl::StrReplaceAll(file.substr(0, file.find(".ko")), {{"-", "_"}, {"[", ""}, {"]", ""}});
}

class NamesOfKernel final : public Namer {
 public:
  NamesOfKernel(const KernelSymbols& kernel, const Image& image) : kernel_(kernel) {
    missing_reason = kernel.missing_reason;
    if (image.kind == Image::Kind::kKernel) return;
    module_ = ModuleName(image.path);
    // A module is somewhere else after each load, so the list must have it where it was recorded.
    constexpr uint64_t kPageBytes = 4096;
    const auto* first = kernel.list != nullptr ? kernel.list->From(image.start) : nullptr;
    const auto* before = kernel.list != nullptr ? kernel.list->Find(image.start - 1) : nullptr;
    const bool in_place = first != nullptr && kernel.shift == 0 && first->module == module_ &&
                          first->address - image.start < kPageBytes &&
                          (before == nullptr || before->module != module_ ||
                           image.start - before->address > kPageBytes);
    if (!in_place && missing_reason == MissingReason::kNone)
      missing_reason = MissingReason::kNotFound;
  }

  bool Name(const Place& place, SourceFrames& frames) override {
    if (missing_reason != MissingReason::kNone) return true;
    const uint64_t address = place.address + kernel_.shift;
    if (kernel_.list == nullptr) {
      const absl::Span<const symbols::SourceFrame> found = kernel_.vmlinux->AtAddress(address);
      frames.insert(frames.end(), found.begin(), found.end());
    } else if (const auto* symbol = kernel_.list->Find(address)) {
      if (symbol->module == module_) frames.push_back({symbol->name});
    }
    return true;
  }

 private:
  const KernelSymbols& kernel_;
  std::string module_;
};

class OneName final : public Namer {
 public:
  explicit OneName(std::string name) : name_(std::move(name)) {}

  bool Name(const Place& /*place*/, SourceFrames& frames) override {
    if (!name_.empty()) frames.push_back({name_});
    return true;
  }

 private:
  std::string name_;
};

}  // namespace

KernelSymbols KernelSymbols::Load(const Machine& machine, const Image& kernel, bool local,
                                  symbols::Wanted wanted) {
  KernelSymbols found;
  std::optional<uint64_t> anchor;
  if (kernel.anchor_address != 0) found.list = machine.OpenKallsyms(kernel, local);
  if (found.list != nullptr) {
    anchor = found.list->AddressOf(kernel.anchor);
  } else if (std::unique_ptr<symbols::ElfFile> file = machine.OpenVmlinux(kernel)) {
    found.vmlinux =
        std::make_unique<symbols::Binary>(machine.finder(), "", std::move(file), wanted);
    anchor = found.vmlinux->AddressOf(kernel.anchor);
  }
  if (anchor.has_value() && kernel.anchor_address != 0) {
    found.shift = *anchor - kernel.anchor_address;
  } else {
    found.missing_reason = local ? MissingReason::kHidden : MissingReason::kOtherMachine;
  }
  return found;
}

std::unique_ptr<Namer> NoNames(MissingReason missing_reason) {
  auto none = std::make_unique<Namer>();
  none->missing_reason = missing_reason;
  return none;
}

std::unique_ptr<Namer> FileNamer(const Machine& machine, const Image& image, bool local,
                                 symbols::Wanted wanted) {
  Machine::Code code = machine.OpenCode(image, local);
  if (code.file == nullptr) return NoNames(code.missing_reason);
  auto binary =
      std::make_unique<symbols::Binary>(machine.finder(), code.path, std::move(code.file), wanted);
  if (!binary->is_intact()) return NoNames(MissingReason::kChanged);
  // No vdso has a full table of symbols, so the user can do nothing about that.
  const bool stripped = !binary->has_all_symbols() && image.kind != Image::Kind::kVdso;
  std::string build_id = binary->code().build_id();
  auto namer = std::make_unique<NamesOfFile>(std::move(binary));
  namer->build_id = std::move(build_id);
  namer->is_verified = code.is_verified;
  if (stripped) namer->missing_reason = MissingReason::kStripped;
  return namer;
}

std::unique_ptr<Namer> JitNamer(const Machine& machine, const Image& image, bool local) {
  return std::make_unique<NamesOfJit>(machine.OpenJitDump(image, local),
                                      machine.OpenJitMap(image, local));
}

std::unique_ptr<Namer> KernelNamer(const KernelSymbols& kernel, const Image& image) {
  if (image.kind == Image::Kind::kKernelSymbol) return std::make_unique<OneName>(image.path);
  return std::make_unique<NamesOfKernel>(kernel, image);
}

}  // namespace profconv::perf_data
