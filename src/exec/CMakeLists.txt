target_sources(pixlane PRIVATE
  banding.cpp
  device_program.cpp
  device_runner.cpp
  reference_runner.cpp
  row_cache.cpp
  schedule.cpp
  strip_runner.cpp
  strip_worker.cpp)
