# The public library: one archive that holds the core too, so that users link and install one file.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(profconv_api STATIC ${sources}
  $<TARGET_OBJECTS:profconv_core> $<TARGET_OBJECTS:profconv_proto>)
add_library(profconv::profconv ALIAS profconv_api)
add_dependencies(profconv_api profconv_schemas)
set_target_properties(profconv_api PROPERTIES OUTPUT_NAME profconv EXPORT_NAME profconv)
target_compile_features(profconv_api PUBLIC cxx_std_20)
target_compile_options(profconv_api PRIVATE ${PROFCONV_WARNINGS})
target_include_directories(profconv_api
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(profconv_api SYSTEM PRIVATE
  $<TARGET_PROPERTY:profconv_proto,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(profconv_api PRIVATE
  $<BUILD_INTERFACE:profconv_shared_libraries> $<INSTALL_INTERFACE:profconv::dependencies>)
profconv_unity_build(profconv_api "^(.+)/")
