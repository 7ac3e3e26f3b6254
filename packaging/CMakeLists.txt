include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The library.
install(TARGETS madloom EXPORT madloom INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
configure_file(install-headers.cmake.in install-headers.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install-headers.cmake)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/madloom)
write_basic_package_version_file(madloom-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT madloom NAMESPACE madloom:: FILE madloom-targets.cmake DESTINATION ${package_dir})
install(FILES madloom-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/madloom-config-version.cmake
        DESTINATION ${package_dir})

# Its paths start from the file itself, because `cmake --install --prefix` may choose another prefix.
file(RELATIVE_PATH pkgconfig_to_headers
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(madloom.pc.in madloom.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/madloom.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC)

if(NOT MADLOOM_BUILD_PROGRAM)
  return()
endif()

# The program. Its private files are installed as targets, because their folder in the build also holds
# links to an OpenSM that is not ours to ship.
cmake_path(SET private_dir NORMALIZE ${CMAKE_INSTALL_BINDIR}/../lib/madloom)
install(TARGETS madloom_cli)
install(TARGETS madloom_dropin madloom_http LIBRARY DESTINATION ${private_dir} NAMELINK_SKIP)
install(FILES madloom.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME madloom)
install(FILES madloom-export.service DESTINATION lib/systemd/system)

add_custom_command(OUTPUT madloom.1
                   COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-manual $<TARGET_FILE:madloom_cli> madloom.1
                   DEPENDS madloom_cli make-manual madloom.1.in
                   VERBATIM)
add_custom_target(madloom_manual ALL DEPENDS madloom.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/madloom.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# The .deb. It names no opensm, whose package starts a subnet manager on every real port, and it
# does not enable the unit.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The madloom authors")
set(CPACK_PACKAGE_DESCRIPTION "\
A virtual fabric on which unmodified OpenSM and infiniband-diags run, tools that
discover and check real fabrics, and a C++20 library for management datagrams.
Building against the library needs the suggested -dev packages.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "infiniband-diags, libexpected-dev, libfmt-dev, libibumad-dev")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
