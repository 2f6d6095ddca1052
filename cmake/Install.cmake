include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pixlane)
get_target_property(PIXLANE_LIBRARY_TYPE pixlane TYPE)
set_target_properties(pixlane PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

install(TARGETS pixlane EXPORT pixlane-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/pixlane TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT pixlane-targets NAMESPACE pixlane:: DESTINATION ${package_folder})

configure_package_config_file(cmake/pixlane-config.cmake.in pixlane-config.cmake
  INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(pixlane-config-version.cmake COMPATIBILITY SameMinorVersion)
install(
  FILES ${PROJECT_BINARY_DIR}/pixlane-config.cmake ${PROJECT_BINARY_DIR}/pixlane-config-version.cmake
  DESTINATION ${package_folder})

if(TARGET pixlane_cli)
  if(PIXLANE_LIBRARY_TYPE STREQUAL "SHARED_LIBRARY")
    file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(pixlane_cli PROPERTIES INSTALL_RPATH $ORIGIN/${to_library})
  endif()
  install(TARGETS pixlane_cli)
endif()
