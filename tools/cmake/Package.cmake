# A Debian package for each component: profconv and libprofconv-dev.

set(CPACK_PACKAGE_CONTACT "The profconv project" CACHE STRING "The packages' Maintainer field")
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME profconv)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The program, its manual, and the schema of its own format.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libprofconv-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The static C++ library, its headers and its CMake package.")

# dpkg-shlibdeps cannot see a library that is loaded at run time. Debian names its package after
# the file: libsimdjson.so.14 is in libsimdjson14.
set(loaded)
if(PROFCONV_SIMDJSON_FILE MATCHES "^(libsimdjson)\\.so\\.([0-9]+)")
  set(loaded ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
endif()
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS ${loaded})
set(needed ${loaded} pkgconf ${PROFCONV_DEBIAN_PACKAGES})
list(REMOVE_DUPLICATES needed)
list(JOIN needed ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS)

include(CPack)
