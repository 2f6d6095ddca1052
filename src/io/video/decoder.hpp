#pragma once

#include "io/video/demuxer.hpp"

namespace pixlane::io::video {

/// Turns a demuxer's video packets into frames, each with a duration and a later time than the
/// last.
class Decoder {
 public:
  Decoder(Demuxer& demuxer, int threads);

  /// The nominal frames a second.
  AVRational rate() const { return rate_; }
  /// Null at the end.
  Owned<AVFrame> next();

 private:
  void feed();
  void report_failure(int status);
  void mend_time(AVFrame& frame);

  Demuxer& demuxer_;
  Owned<AVCodecContext> codec_;
  AVRational rate_;
  bool is_draining_ = false;
  std::int64_t frames_ = 0;
  std::int64_t last_time_ = 0;
  std::int64_t last_duration_ = 0;
  std::string early_failure_;  ///< Before the first frame.
};

}  // namespace pixlane::io::video
