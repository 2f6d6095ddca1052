// Video through FFmpeg. A build without it has these too, and they say so.
#pragma once

#include <memory>
#include <string>

#include "io/codecs.hpp"

namespace pixlane::io::video {

/// Why video cannot be read or written. Empty if it can.
std::string why_unavailable();

/// Null if the content is nothing that FFmpeg knows.
std::unique_ptr<FrameReader> open_file(const std::string& path, InputFile file,
                                       const DecodeOptions& options);
std::unique_ptr<FrameReader> open_url(const std::string& url, const DecodeOptions& options);
/// `driver` is one of libavdevice's, such as "v4l2".
std::unique_ptr<FrameReader> open_camera(const std::string& driver, const std::string& device,
                                         const DecodeOptions& options);

/// `container` is FFmpeg's name for it. Throws ErrorCode::unsupported if the encoder takes no such
/// samples, and another code for every other reason.
std::unique_ptr<FrameWriter> open_writer(const std::string& container,
                                         const OutputRequest& request);

}  // namespace pixlane::io::video
