add_library(pixlane_io STATIC
  files.cpp
  input_file.cpp
  jpeg.cpp
  npy.cpp
  orientation.cpp
  output_file.cpp
  png.cpp
  stream.cpp
  y4m.cpp)
target_link_libraries(pixlane_io PUBLIC pixlane_internal PRIVATE PNG::PNG JPEG::JPEG)
