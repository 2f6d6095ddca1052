// Tells the names and contents that lead to FFmpeg or to numbered images from plain files.
#pragma once

#include <optional>

#include "io/codecs.hpp"
#include "io/files.hpp"

namespace pixlane::io {

bool is_camera(const std::string& path);

/// Whether the output will be a compressed video.
bool is_video_output(const std::string& path, const WriteOptions& options);

/// Whether the output has a tag for rotation that every FFmpeg writes and most players follow.
bool keeps_rotation(const std::string& path, const WriteOptions& options);

/// Opens a camera, a URL or numbered images. Unset if `path` names none of those.
std::optional<OpenedInput> open_named_footage(const std::string& path, const ReadOptions& options);

/// Opens a file that none of our own codecs knows. Unset if it is no video either.
std::optional<OpenedInput> open_video_file(const std::string& path, InputFile file,
                                           const ReadOptions& options);

/// Starts a compressed video or numbered images. Null if the request is for neither.
std::unique_ptr<FrameWriter> make_footage_writer(const OutputRequest& request);

}  // namespace pixlane::io
