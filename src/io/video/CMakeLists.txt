if(PIXLANE_HAS_FFMPEG)
  target_sources(pixlane_io PRIVATE
    decoder.cpp
    demuxer.cpp
    encoder.cpp
    ffmpeg.cpp
    muxer.cpp
    pixels.cpp
    reader.cpp
    tags.cpp
    writer.cpp)
  target_include_directories(pixlane_io SYSTEM PRIVATE ${PIXLANE_FFMPEG_INCLUDE_DIR})
  target_link_libraries(pixlane_io PRIVATE ${CMAKE_DL_LIBS})
else()
  target_sources(pixlane_io PRIVATE absent.cpp)
endif()
