file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(profconv ${sources})
target_compile_definitions(profconv PRIVATE PROFCONV_VERSION="${PROJECT_VERSION}")
target_compile_options(profconv PRIVATE ${PROFCONV_WARNINGS})
target_include_directories(profconv SYSTEM PRIVATE ${PROFCONV_CLI11_INCLUDE})
target_link_libraries(profconv PRIVATE profconv_core profconv_program_libraries)
set_target_properties(profconv PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(flags.cc PROPERTIES COMPILE_OPTIONS -O1 SKIP_UNITY_BUILD_INCLUSION ON)
