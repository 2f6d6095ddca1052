// What the rest of pixlane knows about video. None of it needs FFmpeg's headers.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/orientation.hpp"

struct AVFrame;

namespace pixlane::io::video {

class Demuxer;

struct Ratio {
  int numerator = 0;
  int denominator = 1;

  double value() const { return static_cast<double>(numerator) / denominator; }
};

/// What a compressed video has besides frames. Its rate, aspect and colour tags are in
/// Metadata::y4m_tags.
struct Details {
  /// Where a video writer finds the other streams, the chapters and the side data.
  std::shared_ptr<Demuxer> source = {};
  Orientation orientation = {};                 ///< What a player does to the frames.
  std::vector<std::string> other_streams = {};  ///< For people: "audio (aac)".
  std::int64_t expected_frames = 0;             ///< An estimate, or 0.
  bool is_camera = false;
  bool is_remote = false;
};

/// Goes with a frame from its reader to its writers.
struct Stamp {
  std::int64_t index = 0;  ///< In the input, so dropped frames leave gaps.
  /// A decoded frame's time and side data, without its samples.
  std::shared_ptr<const AVFrame> properties = {};
};

struct DecodeOptions {
  std::optional<Ratio> rate = std::nullopt;  ///< For a camera, and for input with no timestamps.
  std::string capture_size = {};             ///< A camera's, such as "1920x1080".
  std::string capture_format = {};           ///< A camera's, such as "mjpeg".
  bool salvage = false;                      ///< Skip what is damaged, and say so.
  int threads = 0;                           ///< 0 is all that are allowed.
};

struct EncodeOptions {
  std::string codec = {};  ///< A codec or an encoder; if empty, the container's usual one.
  std::string crf = {};
  std::string preset = {};
  bool keep_audio = true;
  int threads = 0;  ///< 0 is all that are allowed.
};

}  // namespace pixlane::io::video
