target_sources(pixlane PRIVATE nonlinear.cpp)
