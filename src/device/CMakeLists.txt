target_sources(pixlane PRIVATE backend.cpp device.cpp)
