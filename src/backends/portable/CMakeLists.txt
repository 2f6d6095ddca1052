target_sources(pixlane PRIVATE portable_kernel.cpp recipe.cpp)
