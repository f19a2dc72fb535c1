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

set(needed pkgconf ${PROFCONV_DEBIAN_PACKAGES})
list(REMOVE_DUPLICATES needed)
list(JOIN needed ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS)

include(CPack)
