#include "io/video/encoder.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/signals.hpp"
#include "core/text.hpp"
#include "io/output_file.hpp"
#include "io/video/tags.hpp"

namespace pixlane::io::video {
namespace {

const AVCodec* usual_encoder(const std::string& container) {
  for (const AVCodecID id : container == "webm" ? std::array{AV_CODEC_ID_VP9, AV_CODEC_ID_VP8}
                                                : std::array{AV_CODEC_ID_H264, AV_CODEC_ID_MPEG4}) {
    const AVCodec* encoder = av().avcodec_find_encoder(id);
    if (encoder != nullptr && (encoder->capabilities & AV_CODEC_CAP_HARDWARE) == 0) return encoder;
  }
  fail(ErrorCode::io, "the installed FFmpeg has no usual encoder for {}; give --codec", container);
}

const AVCodec* find_encoder(const std::string& container, const std::string& name) {
  if (name.empty()) return usual_encoder(container);
  const AVCodec* encoder = av().avcodec_find_encoder_by_name(name.c_str());
  const AVCodecDescriptor* codec =
      av().avcodec_descriptor_get_by_name(name == "h265" ? "hevc" : name.c_str());
  if (encoder == nullptr && codec != nullptr) encoder = av().avcodec_find_encoder(codec->id);
  if (encoder == nullptr || encoder->type != AVMEDIA_TYPE_VIDEO) {
    fail(ErrorCode::invalid_argument,
         "--codec: the installed FFmpeg has no video encoder for {}; try h264, hevc, vp9 or ffv1",
         quote(name));
  }
  return encoder;
}

bool is_x264_or_x265(const AVCodec& encoder) {
  const std::string_view name = encoder.name;
  return name.starts_with("libx264") || name == "libx265";
}

/// x264 would print about an unknown one by itself.
void check_preset(const AVCodec& encoder, const std::string& preset) {
  const std::vector<std::string> known{"ultrafast", "superfast", "veryfast", "faster",   "fast",
                                       "medium",    "slow",      "slower",   "veryslow", "placebo"};
  if (preset.empty() || !is_x264_or_x265(encoder) || std::ranges::count(known, preset) != 0) return;
  fail(ErrorCode::invalid_argument, "unknown --preset {}; {}", quote(preset),
       suggest(preset, known));
}

}  // namespace

Encoder::Encoder(const std::string& container, const OutputRequest& request)
    : output_(output_name(request.path)),
      encoder_(find_encoder(container, request.options.video.codec)),
      codec_(allocated(av().avcodec_alloc_context3(encoder_))) {
  codec_->pix_fmt = choose_pixels(request.format);
  check_size(request.format);
  codec_->width = static_cast<int>(request.format.width);
  codec_->height = static_cast<int>(request.format.height);
  codec_->thread_count = request.options.video.threads;
  codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  tag_encoder(*codec_, request.format, request.metadata);
  constexpr int finest_mpeg4_clock = 60000;
  if (encoder_->id == AV_CODEC_ID_MPEG4 && codec_->time_base.den > finest_mpeg4_clock) {
    codec_->time_base = {1, finest_mpeg4_clock};
  }
  set_quality(request.options.video);
  // x265 would print by itself. Other encoders have no such option.
  av().av_opt_set(codec_.get(), "x265-params", "log-level=none", AV_OPT_SEARCH_CHILDREN);

  take_logged_error();
  const SignalsBlocked blocked;
  const int status = av().avcodec_open2(codec_.get(), encoder_, nullptr);
  if (status < 0) {
    fail(ErrorCode::io, "cannot write {} to {} with {}: {}", to_string(request.format), output_,
         encoder_->name, cause_of(status));
  }
}

AVPixelFormat Encoder::choose_pixels(const Format& format) const {
  std::vector<AVPixelFormat> offered = pixel_formats_of(*encoder_);
  if (format.range == ColorRange::limited) std::erase_if(offered, is_full_range);
  for (const auto fits : {is_laid_out_as, has_samples_of}) {
    for (const AVPixelFormat pixels : offered) {
      if (fits(pixels, format)) return pixels;
    }
  }
  const std::string_view remedy =
      format.type != SampleType::u8
          ? "--codec ffv1 in .mkv keeps up to 16 bits, and the convert stage changes the depth"
      : format.alpha ? "--codec ffv1 in .mkv keeps alpha, and color:to=rgb drops it"
                     : "convert them with the color stage, or give another --codec";
  fail(ErrorCode::unsupported, "cannot write {} to {}: {} takes no such samples; {}",
       to_string(format), output_, encoder_->name, remedy);
}

/// H.264 and HEVC count a picture's size in chroma samples.
void Encoder::check_size(const Format& format) const {
  if (encoder_->id != AV_CODEC_ID_H264 && encoder_->id != AV_CODEC_ID_HEVC) return;
  const AVPixFmtDescriptor& pixels = *av().av_pix_fmt_desc_get(codec_->pix_fmt);
  const std::int64_t spare_columns = format.width % (1 << pixels.log2_chroma_w);
  const std::int64_t spare_rows = format.height % (1 << pixels.log2_chroma_h);
  if (spare_columns == 0 && spare_rows == 0) return;
  fail(ErrorCode::io,
       "cannot write {} to {}: {} needs an even size; end with "
       "pad:right={},bottom={},border=replicate, or give --codec vp9 or ffv1 in .mkv",
       to_string(format), output_, encoder_->name, spare_columns, spare_rows);
}

void Encoder::set_quality(const EncodeOptions& options) {
  set_option("crf", options.crf);
  check_preset(*encoder_, options.preset);
  set_option("preset", options.preset);
  const AVCodecID id = encoder_->id;
  if (id == AV_CODEC_ID_VP9 && !options.crf.empty()) codec_->bit_rate = 0;
  // These would aim at 200 kbit/s whatever the size.
  if (id == AV_CODEC_ID_MPEG4 || id == AV_CODEC_ID_MPEG2VIDEO || id == AV_CODEC_ID_MJPEG) {
    codec_->flags |= AV_CODEC_FLAG_QSCALE;
    codec_->global_quality = 3 * FF_QP2LAMBDA;
  }
  if (id == AV_CODEC_ID_MJPEG) codec_->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
}

void Encoder::set_option(const char* name, const std::string& value) {
  if (value.empty()) return;
  take_logged_error();
  const int status = av().av_opt_set(codec_.get(), name, value.c_str(), AV_OPT_SEARCH_CHILDREN);
  require(status != AVERROR_OPTION_NOT_FOUND, "{} has no --{}", encoder_->name, name);
  require(status >= 0, "{} does not take --{} {}: {}", encoder_->name, name, quote(value),
          cause_of(status));
}

void Encoder::encode(const FrameView& frame, const Stamp& stamp, Sink sink) {
  const Owned<AVFrame> picture = new_frame();
  AVRational time_base = av_inv_q(codec_->framerate);
  picture->pts = stamp.index;
  duration_of(*picture) = 1;
  if (stamp.properties) {
    check_memory(av().av_frame_copy_props(picture.get(), stamp.properties.get()));
    time_base = stamp.properties->time_base;
    // The container says it, or the frames have been turned.
    av().av_frame_remove_side_data(picture.get(), AV_FRAME_DATA_DISPLAYMATRIX);
    // These are about the old encoding.
    av().av_frame_remove_side_data(picture.get(), AV_FRAME_DATA_FILM_GRAIN_PARAMS);
    picture->pict_type = AV_PICTURE_TYPE_NONE;
  }
  last_time_ =
      std::max(last_time_ + 1, av().av_rescale_q(picture->pts, time_base, codec_->time_base));
  picture->pts = last_time_;
  picture->time_base = codec_->time_base;
  duration_of(*picture) = av().av_rescale_q(duration_of(*picture), time_base, codec_->time_base);
  durations_[picture->pts] = duration_of(*picture);
  fill(*picture, frame);
  send(picture.get(), sink);
}

void Encoder::fill(AVFrame& picture, const FrameView& frame) {
  picture.format = codec_->pix_fmt;
  picture.width = codec_->width;
  picture.height = codec_->height;
  picture.quality = codec_->global_quality;
  picture.sample_aspect_ratio = codec_->sample_aspect_ratio;
  picture.color_range = codec_->color_range;
  picture.color_primaries = codec_->color_primaries;
  picture.color_trc = codec_->color_trc;
  picture.colorspace = codec_->colorspace;
  // Those two have copied a picture by the time that they ask for the next, and take any stride.
  if (!is_x264_or_x265(*encoder_) || !is_laid_out_as(codec_->pix_fmt, frame.format())) {
    check_memory(av().av_frame_get_buffer(&picture, 0));
    repacker_.pack(frame, picture);
    return;
  }
  for (int plane = 0; plane < frame.format().plane_count(); ++plane) {
    picture.data[plane] = const_cast<std::uint8_t*>(frame.row<std::uint8_t>(0, plane));
    picture.linesize[plane] = static_cast<int>(frame.plane(plane).stride);
  }
  // Without a buffer that claims the samples, FFmpeg would copy them too.
  const auto leave_alone = [](void* /*owner*/, std::uint8_t* /*samples*/) {};
  picture.buf[0] = allocated(av().av_buffer_create(picture.data[0], frame.format().row_bytes(0),
                                                   leave_alone, nullptr, AV_BUFFER_FLAG_READONLY));
}

void Encoder::send(const AVFrame* picture, Sink sink) {
  take_logged_error();
  int status = av().avcodec_send_frame(codec_.get(), picture);
  while (status >= 0) {
    const Owned<AVPacket> packet = new_packet();
    status = av().avcodec_receive_packet(codec_.get(), packet.get());
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
    if (status < 0) break;
    if (const auto known = durations_.extract(packet->pts)) packet->duration = known.mapped();
    packet->time_base = codec_->time_base;
    sink(*packet);
  }
  fail(ErrorCode::io, "cannot encode {} with {}: {}", output_, encoder_->name, cause_of(status));
}

}  // namespace pixlane::io::video
