# The man page and the completions, which a program of the build makes from the flags.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(make_manual ${sources})
target_compile_options(make_manual PRIVATE -O0)
target_link_libraries(make_manual PRIVATE profconv_cli profconv_shared_libraries)
set_target_properties(make_manual PROPERTIES UNITY_BUILD ON)

set(files profconv.1 profconv.bash _profconv)
add_custom_command(OUTPUT ${files} COMMAND make_manual ${files} DEPENDS make_manual)
add_custom_target(profconv_manual ALL DEPENDS ${files})
