find_package(hwy CONFIG QUIET)
if(NOT hwy_FOUND)
  message(FATAL_ERROR "Highway was not found. On Debian and Ubuntu it is libhwy-dev.")
endif()
target_link_libraries(pixlane PRIVATE hwy::hwy)

target_sources(pixlane PRIVATE cpu.cpp)
add_subdirectory(linear)
add_subdirectory(nonlinear)
