# Finds FFmpeg's headers if video is wanted. Its libraries are opened at run time, so none is linked.
# Sets PIXLANE_HAS_FFMPEG.
option(PIXLANE_FFMPEG "Read and write compressed video where FFmpeg's headers are found" ON)

set(PIXLANE_HAS_FFMPEG OFF)
if(NOT PIXLANE_FFMPEG OR NOT PIXLANE_BUILD_TOOL)
  return()
endif()

find_path(PIXLANE_FFMPEG_INCLUDE_DIR libavdevice/avdevice.h PATH_SUFFIXES ffmpeg)
# FFmpeg 5.1 added these version headers, and is the oldest that will do.
foreach(library avformat avcodec avdevice swscale)
  if(NOT EXISTS ${PIXLANE_FFMPEG_INCLUDE_DIR}/lib${library}/version_major.h)
    message(STATUS "FFmpeg 5.1 or later was not found, so the only video will be Y4M. On Debian: "
      "libavformat-dev libavcodec-dev libavdevice-dev libswscale-dev")
    return()
  endif()
endforeach()
set(PIXLANE_HAS_FFMPEG ON)
