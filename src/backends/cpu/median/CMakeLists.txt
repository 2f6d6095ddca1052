target_sources(pixlane PRIVATE median_kernel.cpp median_loops.cpp)
