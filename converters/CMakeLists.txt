# Every source below this folder, so that a new format needs no line here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
file(GLOB api_sources api/*.cc)
list(REMOVE_ITEM sources ${api_sources})
if(NOT PROFCONV_LIBDW)
  list(FILTER sources EXCLUDE REGEX "/(symbols|formats/(perf_data|pprof_legacy|jemalloc))/")
  foreach(name bundles debuginfod demangle offers source_map)
    list(APPEND sources ${CMAKE_CURRENT_SOURCE_DIR}/symbols/${name}.cc)
  endforeach()
endif()
add_library(profconv_core STATIC ${sources})
target_compile_definitions(profconv_core PRIVATE PROFCONV_HAS_LIBDW=$<BOOL:${PROFCONV_LIBDW}>)
target_include_directories(profconv_core PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(profconv_core PRIVATE ${PROFCONV_WARNINGS})
target_link_libraries(profconv_core PUBLIC profconv_proto)
target_precompile_headers(profconv_core PRIVATE ${PROFCONV_COMMON_HEADERS})
# All stages of a format are one unit.
profconv_unity_build(profconv_core "^(formats/[^/]+|[^/]+)/")

# Each page, script and style sheet becomes a string literal, in a file of its name with .inc added.
file(GLOB_RECURSE embedded RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.js *.css *.html)
foreach(path IN LISTS embedded)
  file(READ ${path} text)
  # A page has all its modules in one script.
  string(REGEX REPLACE "\n(import [^\n]*|export )" "\n" text "${text}")
  file(CONFIGURE OUTPUT embedded/${path}.inc CONTENT "R\"embedded(\n@text@)embedded\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endforeach()
target_include_directories(profconv_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)

add_subdirectory(api)
