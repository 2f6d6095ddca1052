#pragma once

#include <map>

#include "core/function_ref.hpp"
#include "io/codecs.hpp"
#include "io/video/pixels.hpp"

namespace pixlane::io::video {

/// Turns frames into packets.
class Encoder {
 public:
  /// Takes a packet, with times in its own time base.
  using Sink = FunctionRef<void(AVPacket&)>;

  /// Throws if the frames or the options do not suit the encoder.
  Encoder(const std::string& container, const OutputRequest& request);

  const AVCodecContext& codec() const { return *codec_; }
  void encode(const FrameView& frame, const Stamp& stamp, Sink sink);
  void flush(Sink sink) { send(nullptr, sink); }

 private:
  AVPixelFormat choose_pixels(const Format& format) const;
  void check_size(const Format& format) const;
  void set_quality(const EncodeOptions& options);
  void set_option(const char* name, const std::string& value);
  void fill(AVFrame& picture, const FrameView& frame);
  void send(const AVFrame* picture, Sink sink);

  std::string output_;  ///< For messages.
  const AVCodec* encoder_;
  Owned<AVCodecContext> codec_;
  Repacker repacker_;
  std::int64_t last_time_ = INT64_MIN;
  /// By time, for the frames inside the encoder: before FFmpeg 6 it forgets them.
  std::map<std::int64_t, std::int64_t> durations_;
};

}  // namespace pixlane::io::video
