#include "io/video/decoder.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/signals.hpp"

namespace pixlane::io::video {

Decoder::Decoder(Demuxer& demuxer, int threads)
    : demuxer_(demuxer),
      rate_(av().av_guess_frame_rate(&demuxer.container(), &demuxer.video(), nullptr)) {
  const AVStream& stream = demuxer.video();
  if (rate_.num <= 0 || rate_.den <= 0) rate_ = {25, 1};
  const AVCodec* decoder = av().avcodec_find_decoder(stream.codecpar->codec_id);
  if (decoder == nullptr) {
    fail(ErrorCode::unsupported, "{} holds {}, which the installed FFmpeg cannot decode",
         demuxer.name(), describe_stream(stream));
  }
  codec_.reset(allocated(av().avcodec_alloc_context3(decoder)));
  check_memory(av().avcodec_parameters_to_context(codec_.get(), stream.codecpar));
  codec_->pkt_timebase = stream.time_base;
  codec_->thread_count = threads;
  // Each thread that takes whole frames delays a camera's by one.
  if ((demuxer.container().iformat->flags & AVFMT_NOFILE) != 0) {
    codec_->thread_type = FF_THREAD_SLICE;
  }
  const SignalsBlocked blocked;
  const int status = av().avcodec_open2(codec_.get(), decoder, nullptr);
  if (status < 0) fail(ErrorCode::io, "cannot decode {}: {}", demuxer.name(), cause_of(status));
}

Owned<AVFrame> Decoder::next() {
  Owned<AVFrame> frame = new_frame();
  while (true) {
    const int status = av().avcodec_receive_frame(codec_.get(), frame.get());
    if (status >= 0) break;
    if (status == AVERROR_EOF || (status == AVERROR(EAGAIN) && is_draining_)) {
      if (frames_ > 0) return nullptr;
      fail(ErrorCode::io, "{} holds no frame that can be decoded{}{}", demuxer_.name(),
           early_failure_.empty() ? "" : ": ", early_failure_);
    }
    if (status == AVERROR(EAGAIN)) {
      feed();
    } else {
      report_failure(status);
    }
  }
  if (frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0) {
    demuxer_.note(
        fmt::format("{} has damaged frames, which the decoder has patched up", demuxer_.name()));
  }
  if (frames_ == 0 && !early_failure_.empty()) {
    demuxer_.note(fmt::format("left out the start of {}, which cannot be decoded: {}",
                              demuxer_.name(), early_failure_));
  }
  mend_time(*frame);
  ++frames_;
  return frame;
}

void Decoder::feed() {
  const Owned<AVPacket> packet = demuxer_.next_video_packet();
  is_draining_ = packet == nullptr;
  // An empty packet means that the last frame stays, but a decoder would take it for the end.
  if (packet && packet->size == 0) return;
  const int status = av().avcodec_send_packet(codec_.get(), packet.get());
  if (status < 0) report_failure(status);
}

void Decoder::report_failure(int status) {
  if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
  // A recording of a broadcast starts anywhere, and is of no use until its first key frame.
  if (frames_ == 0) {
    early_failure_ = cause_of(status);
  } else {
    demuxer_.report_damage(fmt::format("after frame {}: {}", frames_, cause_of(status)));
  }
}

void Decoder::mend_time(AVFrame& frame) {
  frame.time_base = codec_->pkt_timebase;
  frame.pts = frame.best_effort_timestamp;
  if (frame.pts == AV_NOPTS_VALUE) {
    frame.pts = last_time_ + last_duration_;
  } else if (frames_ > 0 && frame.pts <= last_time_) {
    frame.pts = last_time_ + 1;
    demuxer_.note(fmt::format("{} has timestamps that repeat or go back, which were moved forward",
                              demuxer_.name()));
  }
  if (duration_of(frame) <= 0) {
    duration_of(frame) =
        std::max<std::int64_t>(1, av().av_rescale_q(1, av_inv_q(rate_), frame.time_base));
  }
  last_time_ = frame.pts;
  last_duration_ = duration_of(frame);
}

}  // namespace pixlane::io::video
