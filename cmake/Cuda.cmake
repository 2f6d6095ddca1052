# Enables CUDA if it is wanted and a toolkit is there. Sets PIXLANE_HAS_CUDA.
option(PIXLANE_CUDA "Build the CUDA back end where a toolkit is found" ON)
set(PIXLANE_CUDA_ARCHITECTURES "" CACHE STRING
  "Such as 86 or 75;90; native is this machine's GPU, or 90 with none; all is for a release")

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
if(NOT architectures OR architectures STREQUAL "native")
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE capabilities RESULT_VARIABLE failed ERROR_QUIET)
  if(NOT failed AND capabilities MATCHES "^([0-9]+)\\.([0-9])")
    set(architectures ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    if(architectures LESS 75)
      set(architectures 75)
    endif()
  elseif(SKBUILD AND NOT architectures)
    # A wheel that is built without a GPU is meant for some other machine's.
    set(architectures all)
  else()
    set(architectures 90)
  endif()
endif()
if(architectures STREQUAL "all")
  set(architectures 75 80 86 89 90)
  # Toolkits before 12.8 do not know the later ones.
  set(compiler ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX})
  list(GET compiler 0 compiler)
  execute_process(COMMAND ${compiler} --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
  if(known MATCHES "sm_120")
    list(APPEND architectures 100 120)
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
message(STATUS "CUDA architectures: ${CMAKE_CUDA_ARCHITECTURES}")
set(PIXLANE_HAS_CUDA ON)
