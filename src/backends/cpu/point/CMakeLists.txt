target_sources(pixlane PRIVATE point.cpp table_kernels.cpp)
