target_sources(pixlane PRIVATE not_built.cpp)
