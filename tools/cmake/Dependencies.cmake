# Finds the libraries, and names all that are missing at once. It defines two targets to link:
# profconv_shared_libraries, and profconv_program_libraries, which is static where it can be.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

# A pkg-config module and its Debian package.
set(modules
  protobuf-lite:libprotobuf-dev
  absl_flat_hash_map:libabsl-dev absl_statusor:libabsl-dev absl_str_format:libabsl-dev
  libzstd:libzstd-dev libisal:libisal-dev re2:libre2-dev
  simdjson:libsimdjson-dev expat:libexpat1-dev)
if(PROFCONV_LIBDW)
  list(APPEND modules libdw:libdw-dev liblzma:liblzma-dev)
endif()
set(missing)
set(PROFCONV_MODULES)
set(PROFCONV_DEBIAN_PACKAGES libiberty-dev)
foreach(entry IN LISTS modules)
  string(REPLACE ":" ";" entry "${entry}")
  list(GET entry 0 module)
  list(GET entry 1 package)
  pkg_check_modules(PROFCONV_${module} QUIET ${module})
  if(PROFCONV_${module}_FOUND)
    list(APPEND PROFCONV_MODULES ${module})
    list(APPEND PROFCONV_DEBIAN_PACKAGES ${package})
  else()
    list(APPEND missing "${module} (${package})")
  endif()
endforeach()
find_program(PROFCONV_PROTOC protoc)
if(NOT PROFCONV_PROTOC)
  list(APPEND missing "protoc (protobuf-compiler)")
endif()
find_path(PROFCONV_CLI11_INCLUDE CLI/App.hpp)
if(PROFCONV_PROGRAM AND NOT PROFCONV_CLI11_INCLUDE)
  list(APPEND missing "CLI11 (libcli11-dev)")
endif()
# There is only a static libiberty. conda-forge has it among the compiler's own files.
find_library(PROFCONV_IBERTY iberty HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
if(NOT PROFCONV_IBERTY)
  list(APPEND missing "libiberty (libiberty-dev)")
endif()
if(missing)
  list(JOIN missing "\n  " missing)
  message(FATAL_ERROR "profconv needs these, with their Debian packages in brackets:\n  ${missing}")
endif()

pkg_check_modules(PROFCONV_LIBS REQUIRED QUIET ${PROFCONV_MODULES})
# conda-forge has an iconv.h beside the other headers, whose functions are not those of libc.
set(CMAKE_REQUIRED_INCLUDES ${PROFCONV_LIBS_INCLUDE_DIRS})
find_package(Iconv REQUIRED)
list(APPEND PROFCONV_LIBS_LINK_LIBRARIES ${PROFCONV_IBERTY} ${CMAKE_DL_LIBS})
if(NOT Iconv_IS_BUILT_IN)
  list(APPEND PROFCONV_LIBS_LINK_LIBRARIES ${Iconv_LIBRARIES})
endif()

add_library(profconv_shared_libraries INTERFACE)
target_link_libraries(profconv_shared_libraries INTERFACE
  ${PROFCONV_LIBS_LINK_LIBRARIES} Threads::Threads)

# Each shared library adds to the time that a run takes to start. elfutils is linked as one since it
# is under the LGPL, and Debian has no static simdjson or ISA-L.
set(archives)
foreach(library IN LISTS PROFCONV_LIBS_LINK_LIBRARIES)
  string(REGEX REPLACE "\\.so$" ".a" archive "${library}")
  if(NOT EXISTS "${archive}" OR library MATCHES "/lib(dw|elf|iconv|m|pthread|rt|dl)\\.so$")
    set(archive "${library}")
  endif()
  list(APPEND archives "${archive}")
endforeach()
add_library(profconv_program_libraries INTERFACE)
if(PROFCONV_STATIC)
  target_link_libraries(profconv_program_libraries INTERFACE
    -Wl,--start-group ${archives} -Wl,--end-group Threads::Threads)
  target_link_options(profconv_program_libraries INTERFACE
    -Wl,--as-needed -Wl,--gc-sections)
else()
  target_link_libraries(profconv_program_libraries INTERFACE profconv_shared_libraries)
endif()
