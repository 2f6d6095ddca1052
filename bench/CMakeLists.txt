# pixlane-bench: the tool's benchmark harness, with the peers that the tool must not depend on.
set(PIXLANE_NPP_ROOT "" CACHE PATH "Where NPP is, if not in the CUDA toolkit")

foreach(script cvcuda_peer opencv_peer opencv_stages vips_ways)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script}.py)
  file(READ ${script}.py source)
  file(CONFIGURE OUTPUT ${script}_script.inc CONTENT "R\"py(@source@)py\"\n" @ONLY)
endforeach()

add_executable(pixlane-bench child_process.cpp main.cpp opencv_peer.cpp python_process.cpp)
target_include_directories(pixlane-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(pixlane-bench PRIVATE
  PIXLANE_VENV_PYTHON="${PROJECT_SOURCE_DIR}/.venv/bin/python")
target_link_libraries(pixlane-bench PRIVATE pixlane_bench_harness)

add_subdirectory(advice)

if(NOT PIXLANE_HAS_CUDA)
  return()
endif()

find_package(CUDAToolkit REQUIRED)
get_target_property(architectures pixlane CUDA_ARCHITECTURES)
set_target_properties(pixlane-bench PROPERTIES CUDA_ARCHITECTURES "${architectures}")
target_sources(pixlane-bench PRIVATE cuda_link.cpp cuda_peers.cpp cvcuda_peer.cpp cuda_kernels.cu)
target_compile_definitions(pixlane-bench PRIVATE PIXLANE_BENCH_CUDA)
target_link_libraries(pixlane-bench PRIVATE CUDA::cudart_static)

set(npp_roots ${PIXLANE_NPP_ROOT} ${PIXLANE_NPP_ROOT}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
find_path(npp_headers npp.h HINTS ${npp_roots} ${CUDAToolkit_INCLUDE_DIRS}
  PATH_SUFFIXES include NO_CACHE)
set(npp_libraries "")
foreach(part nppial nppicc nppidei nppif nppig nppist nppitc nppc)
  find_library(${part}_library ${part} HINTS ${npp_roots} ${CUDAToolkit_LIBRARY_DIR}
    PATH_SUFFIXES lib lib64 NO_CACHE)
  list(APPEND npp_libraries ${${part}_library})
endforeach()

if(npp_headers AND NOT npp_libraries MATCHES NOTFOUND)
  target_sources(pixlane-bench PRIVATE npp_color.cpp npp_peer.cpp npp_point.cpp npp_spatial.cpp)
  target_compile_definitions(pixlane-bench PRIVATE PIXLANE_BENCH_NPP)
  target_include_directories(pixlane-bench SYSTEM PRIVATE ${npp_headers})
  target_link_libraries(pixlane-bench PRIVATE ${npp_libraries})
else()
  message(STATUS "NPP was not found, so pixlane-bench will not time it. Set PIXLANE_NPP_ROOT.")
endif()
