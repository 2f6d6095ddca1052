target_sources(pixlane PRIVATE fixed_bilateral.cpp nonlinear.cpp)
