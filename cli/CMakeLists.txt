# All but main(), so that tools/manual can read the flags too.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
add_library(profconv_cli STATIC ${sources})
target_compile_definitions(profconv_cli PUBLIC PROFCONV_VERSION="${PROJECT_VERSION}")
target_compile_options(profconv_cli PUBLIC ${PROFCONV_WARNINGS})
target_include_directories(profconv_cli SYSTEM PUBLIC ${PROFCONV_CLI11_INCLUDE})
target_link_libraries(profconv_cli PUBLIC profconv_core)
profconv_unity_build(profconv_cli "^(.+)/")
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(flags.cc PROPERTIES COMPILE_OPTIONS -O1 SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(profconv main.cc)
target_link_libraries(profconv PRIVATE profconv_cli profconv_program_libraries)
set_target_properties(profconv PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
