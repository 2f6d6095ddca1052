# Enables CUDA if it is wanted and a toolkit is there. Sets PIXLANE_HAS_CUDA.
option(PIXLANE_CUDA "Build the CUDA back end where a toolkit is found" ON)
set(PIXLANE_CUDA_ARCHITECTURES "" CACHE STRING
  "Such as 86 or 75;90. Empty is this machine's GPU, or 90 with none; all is for a release")

set(PIXLANE_HAS_CUDA OFF)
if(NOT PIXLANE_CUDA)
  return()
endif()
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(nvcc nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH PATHS /usr/local/cuda
    PATH_SUFFIXES bin NO_CACHE)
  if(NOT nvcc)
    message(STATUS "No CUDA toolkit (nvcc) was found, so pixlane is built without CUDA.")
    return()
  endif()
  set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "The CUDA compiler")
endif()

set(architectures ${PIXLANE_CUDA_ARCHITECTURES})
if(architectures STREQUAL "all")
  set(architectures 75 80 86 89 90 100 120)
elseif(NOT architectures)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE capabilities RESULT_VARIABLE failed ERROR_QUIET)
  set(architectures 90)
  if(NOT failed AND capabilities MATCHES "^([0-9]+)\\.([0-9])")
    set(architectures ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
  endif()
  if(architectures LESS 75)
    set(architectures 75)
  endif()
endif()

# Machine code for each, and PTX of the newest for GPUs that come later.
list(SORT architectures COMPARE NATURAL)
list(GET architectures 0 PIXLANE_OLDEST_CUDA_ARCHITECTURE)
list(POP_BACK architectures newest)
list(TRANSFORM architectures APPEND -real)
set(CMAKE_CUDA_ARCHITECTURES ${architectures} ${newest})
# CMake 3.25 does not know CUDA's C++20.
set(CMAKE_CUDA_STANDARD 17)
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
set(PIXLANE_HAS_CUDA ON)
