target_sources(pixlane PRIVATE
  engine.cpp
  histogram.cpp
  operands.cpp
  pipeline.cpp
  plan.cpp
  station.cpp
  stream.cpp
  stream_meter.cpp)
set_source_files_properties(engine.cpp TARGET_DIRECTORY pixlane PROPERTIES
  COMPILE_DEFINITIONS PIXLANE_VERSION="${PROJECT_VERSION}")
