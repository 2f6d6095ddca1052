target_sources(pixlane PRIVATE long_passes.cpp portable_kernel.cpp recipe.cpp task_program.cpp)
