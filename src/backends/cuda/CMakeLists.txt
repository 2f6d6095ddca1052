if(NOT PIXLANE_HAS_CUDA)
  target_sources(pixlane PRIVATE not_built.cpp)
  return()
endif()

target_sources(pixlane PRIVATE
  channel_variants.cpp
  cuda.cpp
  cuda_kernel.cpp
  cuda_memory.cpp
  cuda_queue.cpp
  cuda_workers.cpp
  geometry_variants.cpp
  planar_variants.cpp
  point_variants.cpp
  register_variants.cpp
  runtime.cpp
  strips.cpp
  tensor_variants.cpp
  variants.cpp
  kernels/bilateral_table.cu
  kernels/channels.cu
  kernels/dense_3x3.cu
  kernels/dense_tensor.cu
  kernels/encode.cu
  kernels/geometry.cu
  kernels/formula.cu
  kernels/histogram_lanes.cu
  kernels/median.cu
  kernels/long_pass.cu
  kernels/lookup.cu
  kernels/mover.cu
  kernels/percentiles.cu
  kernels/planar_bilateral.cu
  kernels/planar_linear.cu
  kernels/portable.cu
  kernels/separable_tensor.cu
  kernels/short_separable.cu
  kernels/task_workers.cu
  kernels/words.cu)
target_compile_options(pixlane PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>")
target_compile_definitions(pixlane PRIVATE
  PIXLANE_OLDEST_CUDA_ARCHITECTURE=${PIXLANE_OLDEST_CUDA_ARCHITECTURE})
# The static runtime opens the driver on first use, so the program starts without one.
target_link_libraries(pixlane PRIVATE CUDA::cudart_static)
