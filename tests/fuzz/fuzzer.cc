// All libFuzzer targets in one program, so that a new reader has one without a line here:
//
//   fuzzer --target=perf-report [--all-checks] [LIBFUZZER-FLAG...] FOLDER...
//   fuzzer --target=perf-report --print-seed
//
// With no target, it lists them. tools/fuzz runs it.

#include <sys/time.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "absl/strings/strip.h"
#include "tests/support/convert.h"
#include "tests/support/invariants.h"

// The linker marks the ends of the counters that libFuzzer steers by.
extern uint8_t first_counter[] asm("__start___sancov_cntrs");
extern uint8_t end_of_counters[] asm("__stop___sancov_cntrs");

namespace {

using profconv::test::Checks;

// A writer and reading its output take several times as long as the reader under test.
constexpr size_t kInputsPerWriter = 32;
// Of CPU time, since libFuzzer's -timeout would also fail an input while the machine is busy.
constexpr itimerval kTimeForAnInput = {.it_value = {.tv_sec = 10}};
constexpr std::string_view kZstdMagic = "\x28\xb5\x2f\xfd";

absl::string_view chosen_target;
bool all_checks = false;

void Check(std::string_view bytes, Checks checks) {
  setitimer(ITIMER_VIRTUAL, &kTimeForAnInput, nullptr);
  const absl::Status fault =
      profconv::test::CheckInvariants(chosen_target, {bytes.data(), bytes.size()}, checks);
  if (fault.ok()) return;
  std::fprintf(stderr, "fault: %s\n", std::string(fault.message()).c_str());
  std::abort();
}

// Prints a small profile in the target's format, or nothing if that has no writer.
void PrintSeed() {
  const profconv::ReadResult small = profconv::test::Read(
      "oven 7/8 [001] 1.000100: 250 cycles:\n"
      "\tffffffff81000010 schedule+0x10 ([kernel.kallsyms])\n"
      "\t1040 bake+0x4 (inlined)\n"
      "\t1040 main+0x8 (/bin/oven)\n\n"
      "oven 7/9 [000] 1.000200: 750 cycles:\n"
      "\t1050 main+0x18 (/bin/oven)\n\n");
  const std::string bytes = profconv::test::TryWrite(small.profile, chosen_target).value_or("");
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  for (int i = 1; i < *argc; ++i) {
    absl::string_view argument = (*argv)[i];
    if (absl::ConsumePrefix(&argument, "--target=")) chosen_target = argument;
    all_checks |= argument == "--all-checks";
    if (argument != "--print-seed") continue;
    PrintSeed();
    std::exit(0);
  }
  std::signal(SIGVTALRM, [](int) {
    std::fputs("fault: the input takes too long\n", stderr);
    std::abort();
  });
  if (!chosen_target.empty()) return 0;
  for (const std::string& target : profconv::test::FuzzTargets()) std::puts(target.c_str());
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  // A few bytes of zstd can unpack to megabytes, and such inputs would take most of the time.
  if (bytes.starts_with(kZstdMagic) && !all_checks && chosen_target != "compression") return -1;
  if (!all_checks && std::hash<std::string_view>()(bytes) % kInputsPerWriter == 0) {
    Check(bytes, Checks::kOneWriter);
    // Or libFuzzer would keep inputs only because they happened to go to a writer.
    std::fill(first_counter, end_of_counters, 0);
  }
  Check(bytes, all_checks ? Checks::kAll : Checks::kNoWriter);
  return 0;
}
