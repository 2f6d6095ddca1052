target_sources(pixlane PRIVATE
  geometry.cpp gather.cpp resample.cpp row_picks.cpp geometry_loops.cpp)
