// FFmpeg's pixel formats in terms of ours.
#pragma once

#include <optional>

#include <pixlane/frame.hpp>

#include "io/video/ffmpeg.hpp"

namespace pixlane::io::video {

/// The format of ours that holds every value of `pixels`, with no size, range or matrix. YUV with
/// alpha has none, and gets RGBA. Unset for frames in a GPU's memory and other oddities.
std::optional<Format> nearest_format(AVPixelFormat pixels);

/// Whether `pixels` and `format` put the same bytes in the same places.
bool is_laid_out_as(AVPixelFormat pixels, const Format& format);

/// Whether they hold the same samples, however those are packed.
bool has_samples_of(AVPixelFormat pixels, const Format& format);

bool is_yuv_with_alpha(AVPixelFormat pixels);
/// Whether it is one of the yuvj formats, which are full range by name.
bool is_full_range(AVPixelFormat pixels);

/// The planes of a frame that is laid out as `format`.
MutableFrameView view_of(const AVFrame& frame, const Format& format);

/// Copies between FFmpeg's frames and ours, of one size, changing only how samples are packed.
class Repacker {
 public:
  void unpack(const AVFrame& from, const MutableFrameView& to);
  void pack(const FrameView& from, AVFrame& to);

 private:
  struct Picture;
  void repack(const Picture& from, Picture& to);
  void scale(const Picture& from, const Picture& to);

  Owned<SwsContext> scaler_;
  AVPixelFormat scales_from_ = AV_PIX_FMT_NONE;
};

}  // namespace pixlane::io::video
