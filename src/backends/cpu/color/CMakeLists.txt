target_sources(pixlane PRIVATE color_loops.cpp median_kernel.cpp mix_kernels.cpp)
