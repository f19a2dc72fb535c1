set(generated)
foreach(name ir pprof)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/profconv/${name}.pb)
  add_custom_command(OUTPUT ${stem}.cc ${stem}.h
    COMMAND ${PROFCONV_PROTOC} --cpp_out=${CMAKE_CURRENT_BINARY_DIR} profconv/${name}.proto
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS profconv/${name}.proto)
  list(APPEND generated ${stem}.cc)
endforeach()

add_custom_target(profconv_schemas DEPENDS ${generated})
add_library(profconv_proto STATIC ${generated})
add_dependencies(profconv_proto profconv_schemas)
target_include_directories(profconv_proto SYSTEM PUBLIC
  ${CMAKE_CURRENT_BINARY_DIR} ${PROFCONV_LIBS_INCLUDE_DIRS})
set_target_properties(profconv_proto PROPERTIES UNITY_BUILD OFF)
