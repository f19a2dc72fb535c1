# What `cmake --install` installs, in two components: program and library.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_custom_target(installables DEPENDS profconv profconv_api profconv_manual)

set(data ${CMAKE_INSTALL_DATADIR})
set(manual ${PROJECT_BINARY_DIR}/tools/manual)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS profconv)
install(FILES ${manual}/profconv.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manual}/profconv.bash DESTINATION ${data}/bash-completion/completions RENAME profconv)
install(FILES ${manual}/_profconv DESTINATION ${data}/zsh/site-functions)
install(FILES proto/profconv/ir.proto tools/examples/du_to_ir.py DESTINATION ${data}/profconv)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
# The licences of the libraries ask that their notices go with a program that holds their code.
foreach(package IN LISTS PROFCONV_DEBIAN_PACKAGES ITEMS libcli11-dev)
  install(FILES /usr/share/doc/${package}/copyright
    DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences RENAME ${package} OPTIONAL)
endforeach()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(config ${CMAKE_INSTALL_LIBDIR}/cmake/profconv)
install(TARGETS profconv_api EXPORT profconv-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY converters/api/include/profconv TYPE INCLUDE)
install(EXPORT profconv-targets NAMESPACE profconv:: DESTINATION ${config})
configure_file(tools/cmake/profconv-config.cmake.in profconv-config.cmake @ONLY)
write_basic_package_version_file(profconv-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/profconv-config.cmake
  ${PROJECT_BINARY_DIR}/profconv-config-version.cmake DESTINATION ${config})
