target_link_libraries(pixlane PRIVATE hwy::hwy)

option(PIXLANE_NATIVE_SIMD "Leave out the kernels that this machine cannot run" OFF)
if(PIXLANE_NATIVE_SIMD)
  file(STRINGS /proc/cpuinfo has_avx512 REGEX avx512f LIMIT_COUNT 1)
  if(NOT has_avx512)
    target_compile_definitions(pixlane PRIVATE PIXLANE_WITHOUT_AVX512)
  endif()
endif()

target_sources(pixlane PRIVATE cpu.cpp)
add_subdirectory(geometry)
add_subdirectory(linear)
add_subdirectory(nonlinear)
