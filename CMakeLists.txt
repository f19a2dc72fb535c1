cmake_minimum_required(VERSION 3.21)
project(profconv VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Converts profiles between perf, Haiku, folded stacks, pprof and speedscope")

option(PROFCONV_PROGRAM "Build the program, and not only the library" ${PROJECT_IS_TOP_LEVEL})
option(PROFCONV_TESTS "Build the tests, if GoogleTest is there" ${PROJECT_IS_TOP_LEVEL})
option(PROFCONV_WERROR "Make warnings errors" OFF)
option(PROFCONV_STATIC "Link the program's libraries statically, for a quicker start" ON)
set(PROFCONV_SANITIZE "" CACHE STRING "Build with sanitizers: address or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

if(PROFCONV_SANITIZE)
  include(tools/cmake/Sanitizers.cmake)
endif()
include(tools/cmake/Dependencies.cmake)
include(tools/cmake/Unity.cmake)

# Designated initialisers leave fields out on purpose, and GCC 12 sees overlaps in std::string that
# are not there.
set(PROFCONV_WARNINGS -Wall -Wextra -Wshadow -Wold-style-cast -Wno-missing-field-initializers
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<BOOL:${PROFCONV_WERROR}>:-Werror>)

add_subdirectory(proto)
add_subdirectory(converters)
if(PROFCONV_PROGRAM)
  add_subdirectory(cli)
  add_subdirectory(tools/manual)
endif()
if(PROFCONV_PROGRAM AND PROJECT_IS_TOP_LEVEL)
  include(tools/cmake/Install.cmake)
  include(tools/cmake/Package.cmake)
endif()
if(PROFCONV_PROGRAM AND PROFCONV_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
