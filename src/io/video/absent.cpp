// Stands in for the rest of this folder in a build without FFmpeg.
#include <pixlane/error.hpp>

#include "io/video/open.hpp"

namespace pixlane::io::video {
namespace {

[[noreturn]] void refuse_video() { throw Error(ErrorCode::unsupported, why_unavailable()); }

}  // namespace

std::string why_unavailable() {
  return "this pixlane was built without FFmpeg, so its only video is Y4M; install "
         "libavformat-dev, libavcodec-dev, libavdevice-dev and libswscale-dev, and build it again";
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps the file.
std::unique_ptr<FrameReader> open_file(const std::string& /*path*/, InputFile /*file*/,
                                       const DecodeOptions& /*options*/) {
  refuse_video();
}

std::unique_ptr<FrameReader> open_url(const std::string& /*url*/,
                                      const DecodeOptions& /*options*/) {
  refuse_video();
}

std::unique_ptr<FrameReader> open_camera(const std::string& /*driver*/,
                                         const std::string& /*device*/,
                                         const DecodeOptions& /*options*/) {
  refuse_video();
}

std::unique_ptr<FrameWriter> open_writer(const std::string& /*container*/,
                                         const OutputRequest& /*request*/) {
  refuse_video();
}

}  // namespace pixlane::io::video
