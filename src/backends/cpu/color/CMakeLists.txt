target_sources(pixlane PRIVATE mix_kernels.cpp mix_loops.cpp)
