# Every source below this folder, so that a new format needs no line here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
file(GLOB api_sources api/*.cc)
list(REMOVE_ITEM sources ${api_sources})
add_library(profconv_core STATIC ${sources})
target_include_directories(profconv_core PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(profconv_core PRIVATE ${PROFCONV_WARNINGS})
target_link_libraries(profconv_core PUBLIC profconv_proto)
if(PROFCONV_SIMDJSON_FILE)
  # Unoptimised, GCC keeps unused functions of simdjson's header that need the library linked.
  set_source_files_properties(common/json/document.cc PROPERTIES COMPILE_OPTIONS -O2
    COMPILE_DEFINITIONS PROFCONV_SIMDJSON_FILE="${PROFCONV_SIMDJSON_FILE}")
endif()

add_subdirectory(api)
