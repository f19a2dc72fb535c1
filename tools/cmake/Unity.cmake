# Most of the time of a small source goes into the libraries' headers. So each folder is compiled as
# one unit, and the headers that nearly all need are precompiled. -DPROFCONV_UNITY=OFF compiles each
# source alone, and -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON does without the second.

option(PROFCONV_UNITY "Compile the sources of each folder as one unit" ON)

set(PROFCONV_COMMON_HEADERS
  <algorithm> <deque> <functional> <map> <memory> <optional> <string> <variant> <vector>
  <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <absl/status/statusor.h>
  <absl/strings/match.h> <absl/strings/str_cat.h> <absl/strings/str_format.h>
  <absl/strings/str_join.h> <absl/strings/str_split.h> <profconv/ir.pb.h>)

# Sources are in one unit if the first group of `pattern` finds the same text in their paths, which
# are taken from the current folder. Those in which it finds nothing are a unit too.
function(profconv_unity_build target pattern)
  if(CMAKE_UNITY_BUILD)
    return()  # CMake's own batches were asked for, as tools/lint and tools/sanitize do.
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PROFCONV_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cc$")
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH path ${CMAKE_CURRENT_SOURCE_DIR} ${source})
    set(group rest)
    if(path MATCHES "${pattern}")
      string(MAKE_C_IDENTIFIER "${CMAKE_MATCH_1}" group)
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
