target_sources(pixlane PRIVATE device.cpp)
