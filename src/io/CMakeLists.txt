add_library(pixlane_io STATIC
  files.cpp
  footage.cpp
  input_file.cpp
  interleaving.cpp
  jpeg.cpp
  npy.cpp
  numbered.cpp
  orientation.cpp
  output_file.cpp
  png.cpp
  pnm_reader.cpp
  pnm_writer.cpp
  scratch_file.cpp
  side_files.cpp
  stream.cpp
  tiff/decode.cpp
  tiff/description.cpp
  tiff/handle.cpp
  tiff/ome.cpp
  tiff/page.cpp
  tiff/reader.cpp
  tiff/writer.cpp
  y4m.cpp
  y4m_tags.cpp)
target_link_libraries(pixlane_io PUBLIC pixlane_internal PRIVATE PNG::PNG JPEG::JPEG TIFF::TIFF)

add_subdirectory(video)
