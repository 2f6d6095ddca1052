target_sources(pixlane PRIVATE
  engine.cpp
  histogram.cpp
  operands.cpp
  pipeline.cpp
  plan.cpp
  runner_stock.cpp
  station.cpp
  stream.cpp
  stream_meter.cpp)
target_compile_definitions(pixlane PRIVATE PIXLANE_VERSION="${PROJECT_VERSION}")
