target_sources(pixlane PRIVATE linear.cpp)
