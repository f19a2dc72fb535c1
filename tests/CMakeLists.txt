find_package(GTest CONFIG QUIET)
find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT GTest_FOUND OR NOT Python3_FOUND)
  message(WARNING "The tests are not built: they need GoogleTest, GoogleMock and Python 3.")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS support/*.cc)
add_library(test_support STATIC ${sources})
target_compile_definitions(test_support PUBLIC PROFCONV_SOURCE="${PROJECT_SOURCE_DIR}")
target_compile_options(test_support PRIVATE ${PROFCONV_WARNINGS} -O1)
target_link_libraries(test_support PUBLIC profconv_core profconv_shared_libraries GTest::gmock)
profconv_unity_build(test_support "^(.+)/")

# It links only with sanitizers, but tools/lint reads it in any build.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cc fuzz/large_blocks.cc fuzz/mutator.cc)
target_compile_options(fuzzer PRIVATE ${PROFCONV_WARNINGS} ${PROFCONV_UNINSTRUMENTED})
target_link_libraries(fuzzer PRIVATE test_support -fsanitize=fuzzer)

# Of the library, in one program.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/*.cc)
add_executable(unit_tests ${sources})
# Optimising the tests would take longer than running them.
target_compile_options(unit_tests PRIVATE ${PROFCONV_WARNINGS} -O0)
target_link_libraries(unit_tests PRIVATE test_support GTest::gmock_main)
target_precompile_headers(unit_tests PRIVATE ${PROFCONV_COMMON_HEADERS} <gmock/gmock.h>)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ${PROFCONV_UNITY} UNITY_BUILD_BATCH_SIZE 16)
# A process for each test would take three times as long. To run one: unit_tests --gtest_filter=NAME
foreach(shard RANGE 5)
  add_test(NAME unit_tests_${shard} COMMAND unit_tests --gtest_brief=1)
  set_tests_properties(unit_tests_${shard} PROPERTIES LABELS unit
    ENVIRONMENT "GTEST_TOTAL_SHARDS=6;GTEST_SHARD_INDEX=${shard}")
endforeach()

# Of the public API, which is all that they can see.
file(GLOB sources CONFIGURE_DEPENDS library/*.cc)
add_executable(library_tests ${sources})
target_compile_options(library_tests PRIVATE ${PROFCONV_WARNINGS} -O0)
target_link_libraries(library_tests PRIVATE profconv::profconv GTest::gmock_main)
add_test(NAME library_tests COMMAND library_tests --gtest_brief=1)
set_tests_properties(library_tests PROPERTIES LABELS unit)

# Of the program, as a user runs it, beside real pprof and other tools.
file(GLOB scripts CONFIGURE_DEPENDS program/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B -m unittest ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/program)
  set_tests_properties(${name} PROPERTIES LABELS program ENVIRONMENT PROFCONV=$<TARGET_FILE:profconv>)
endforeach()

# Of the program beside other software. Each has its own label, such as "package" or "viewers", so
# that a build with sanitizers can leave them out.
file(GLOB scripts CONFIGURE_DEPENDS ecosystem/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  string(REPLACE "test_" "" label ${name})
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B -m unittest ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/ecosystem)
  set_tests_properties(${name} PROPERTIES LABELS "ecosystem;${label}" ENVIRONMENT
    "PROFCONV=$<TARGET_FILE:profconv>;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/program")
endforeach()

# Both install the same packages with npm.
set_tests_properties(test_viewers test_viewers_html PROPERTIES RESOURCE_LOCK viewers)

# The longest tests start first, so that no core is idle at the end.
set_tests_properties(test_limits test_no_profile test_package test_viewers PROPERTIES COST 1)
