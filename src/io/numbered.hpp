// A video as one image file a frame, named by a pattern such as frames/%04d.png.
#pragma once

#include "io/codecs.hpp"
#include "io/files.hpp"

namespace pixlane::io {

/// Whether the file name in `path` has one %d or %0Nd that no letter follows.
bool is_numbered(const std::string& path);

/// Whether `pattern` is numbered, and gives `path` for some number.
bool is_one_of(const std::string& path, const std::string& pattern);

/// Reads every file that matches, in the order of their numbers.
OpenedInput open_numbered_input(const std::string& pattern, const ReadOptions& options);

/// Counts from 1, and makes the folder if that is missing. All the files appear at finish().
std::unique_ptr<FrameWriter> make_numbered_writer(const OutputRequest& request);

}  // namespace pixlane::io
