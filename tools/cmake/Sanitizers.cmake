# PROFCONV_SANITIZE=address builds everything with AddressSanitizer, UBSan and the counters that
# libFuzzer steers by; =thread with ThreadSanitizer. Both need Clang.

set(PROFCONV_SANITIZE_LEVEL -O1 CACHE STRING "How much the build with AddressSanitizer is optimised")

if(PROFCONV_SANITIZE STREQUAL "address")
  set(flags -fsanitize=address,undefined -fno-sanitize-recover=all ${PROFCONV_SANITIZE_LEVEL})
  # Only the counters. -fsanitize=fuzzer-no-link would also trace each comparison, which is slow;
  # tools/fuzz gives libFuzzer dictionaries instead.
  add_compile_options(-fsanitize-coverage=inline-8bit-counters,pc-table
    -fsanitize-coverage-ignorelist=${CMAKE_CURRENT_LIST_DIR}/uncounted.txt)
  # For the fuzzer's own code.
  set(PROFCONV_UNINSTRUMENTED -fno-sanitize=all -fno-sanitize-coverage=inline-8bit-counters,pc-table
    -Wno-unused-command-line-argument)
elseif(PROFCONV_SANITIZE STREQUAL "thread")
  # Few tests start threads, so optimising would take longer than running them.
  set(flags -fsanitize=thread -O0)
else()
  message(FATAL_ERROR "PROFCONV_SANITIZE is address or thread, not ${PROFCONV_SANITIZE}")
endif()

# Assertions stay on: protobuf's and the standard library's check indices that ASan cannot.
add_compile_options(${flags} -gline-tables-only -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
add_link_options(${flags})
set(PROFCONV_STATIC OFF)
