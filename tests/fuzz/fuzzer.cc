// All libFuzzer targets in one program, so that a new reader has one without a line here:
//
//   fuzzer --target=perf-report [--one-writer] [LIBFUZZER-FLAG...] FOLDER...
//
// With no target, it lists them. tools/fuzz runs it.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "absl/strings/strip.h"
#include "tests/support/invariants.h"

namespace {

absl::string_view chosen_target;
auto chosen_writers = profconv::test::Writers::kAll;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  for (int i = 1; i < *argc; ++i) {
    absl::string_view argument = (*argv)[i];
    if (absl::ConsumePrefix(&argument, "--target=")) chosen_target = argument;
    if (argument == "--one-writer") chosen_writers = profconv::test::Writers::kOne;
  }
  if (!chosen_target.empty()) return 0;
  for (const std::string& target : profconv::test::FuzzTargets()) std::puts(target.c_str());
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::Status fault = profconv::test::CheckInvariants(
      chosen_target, absl::string_view(reinterpret_cast<const char*>(data), size), chosen_writers);
  if (fault.ok()) return 0;
  std::fprintf(stderr, "fault: %s\n", std::string(fault.message()).c_str());
  std::abort();
}
