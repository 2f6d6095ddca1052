target_sources(pixlane PRIVATE
  crew.cpp
  decision_tree.cpp
  frame_pool.cpp
  navigator.cpp
  online_selector.cpp
  port.cpp
  route.cpp
  routing.cpp
  scoped_pins.cpp
  strip_copy.cpp
  trip.cpp)
