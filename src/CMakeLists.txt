# The library's layers. Each includes only those above it.
add_subdirectory(core)
add_subdirectory(primitives)
add_subdirectory(device)
add_subdirectory(backends/cpu)
target_sources(pixlane PRIVATE ops/kernel_file.cpp ops/kernel_text.cpp)
