#include "io/video/pixels.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/fail.hpp"

namespace pixlane::io::video {
namespace {

const AVPixFmtDescriptor& descriptor_of(AVPixelFormat pixels) {
  return *av().av_pix_fmt_desc_get(pixels);
}

bool has_flag(const AVPixFmtDescriptor& pixels, std::uint64_t flags) {
  return (pixels.flags & flags) != 0;
}

bool is_xyz(const AVPixFmtDescriptor& pixels) {
  return std::string_view(pixels.name).starts_with("xyz");
}

bool is_yuv(const AVPixFmtDescriptor& pixels) {
  return pixels.nb_components >= 3 && !has_flag(pixels, AV_PIX_FMT_FLAG_RGB) && !is_xyz(pixels);
}

/// Whether its components are other than our channels, so that swscale has to compute those.
bool needs_computing(const AVPixFmtDescriptor& pixels) {
  return has_flag(pixels, AV_PIX_FMT_FLAG_BAYER | AV_PIX_FMT_FLAG_PAL) || is_xyz(pixels) ||
         pixels.comp[0].depth < 8 || (is_yuv(pixels) && has_flag(pixels, AV_PIX_FMT_FLAG_ALPHA));
}

/// swscale would shift the range between a yuvj format and its twin.
AVPixelFormat without_range(AVPixelFormat pixels) {
  switch (pixels) {
    case AV_PIX_FMT_YUVJ411P:
      return AV_PIX_FMT_YUV411P;
    case AV_PIX_FMT_YUVJ420P:
      return AV_PIX_FMT_YUV420P;
    case AV_PIX_FMT_YUVJ422P:
      return AV_PIX_FMT_YUV422P;
    case AV_PIX_FMT_YUVJ440P:
      return AV_PIX_FMT_YUV440P;
    case AV_PIX_FMT_YUVJ444P:
      return AV_PIX_FMT_YUV444P;
    default:
      return pixels;
  }
}

Layout nearest_yuv_layout(const AVPixFmtDescriptor& pixels) {
  if (pixels.log2_chroma_w == 0) return Layout::yuv444;
  if (pixels.log2_chroma_h == 0) return Layout::yuv422;
  return pixels.comp[1].plane == pixels.comp[2].plane ? Layout::nv12 : Layout::yuv420;
}

int unused_low_bits(const Format& format) {
  return format.high_bits ? 8 * static_cast<int>(sample_bytes(format.type)) - format.depth() : 0;
}

/// One of our formats as FFmpeg would describe it, whether or not it has a name for it.
AVPixFmtDescriptor describe_for_ffmpeg(const Format& format) {
  AVPixFmtDescriptor pixels{};
  pixels.nb_components = static_cast<std::uint8_t>(format.channels);
  pixels.log2_chroma_w = format.is_yuv() && format.layout != Layout::yuv444 ? 1 : 0;
  pixels.log2_chroma_h = format.layout == Layout::yuv420 || format.layout == Layout::nv12 ? 1 : 0;
  const int bytes = static_cast<int>(sample_bytes(format.type));
  for (int channel = 0; channel < format.channels; ++channel) {
    const int plane = std::min(channel, format.plane_count() - 1);
    pixels.comp[channel] = {.plane = plane,
                            .step = bytes * format.plane_size(plane).channels,
                            .offset = bytes * (channel - plane),
                            .shift = unused_low_bits(format),
                            .depth = format.depth()};
  }
  return pixels;
}

/// The name that swscale knows one of our formats by, if any.
AVPixelFormat name_for_swscale(const Format& format) {
  for (int index = 0; av().av_pix_fmt_desc_get(AVPixelFormat(index)) != nullptr; ++index) {
    if (is_laid_out_as(AVPixelFormat(index), format)) return AVPixelFormat(index);
  }
  return AV_PIX_FMT_NONE;
}

bool same_subsampling(const AVPixFmtDescriptor& one, const AVPixFmtDescriptor& other) {
  return one.log2_chroma_w == other.log2_chroma_w && one.log2_chroma_h == other.log2_chroma_h;
}

}  // namespace

std::optional<Format> nearest_format(AVPixelFormat pixels) {
  const AVPixFmtDescriptor* known = av().av_pix_fmt_desc_get(pixels);
  if (known == nullptr || known->nb_components == 0) return std::nullopt;
  const AVPixFmtDescriptor& given = *known;
  const bool is_float = has_flag(given, AV_PIX_FMT_FLAG_FLOAT);
  int depth = given.comp[has_flag(given, AV_PIX_FMT_FLAG_BAYER) ? 1 : 0].depth;
  if (is_float ? depth != 32 : depth > 16) return std::nullopt;
  if (has_flag(given, AV_PIX_FMT_FLAG_BAYER)) depth *= 2;  // Green has half of a pixel's bits.
  if (needs_computing(given)) depth = depth > 8 ? 16 : 8;

  Format format;
  format.channels = has_flag(given, AV_PIX_FMT_FLAG_PAL) ? 4 : given.nb_components;
  format.alpha = format.channels % 2 == 0;
  format.type = is_float ? SampleType::f32 : depth > 8 ? SampleType::u16 : SampleType::u8;
  format.bits = depth % 8 == 0 ? 0 : depth;
  if (is_yuv(given) && !format.alpha) {
    format.layout = nearest_yuv_layout(given);
    format.high_bits = format.layout == Layout::nv12 && format.bits != 0;
  }
  return format;
}

bool has_samples_of(AVPixelFormat pixels, const Format& format) {
  const std::optional<Format> nearest = nearest_format(pixels);
  return nearest && !needs_computing(descriptor_of(pixels)) && nearest->type == format.type &&
         nearest->depth() == format.depth() && nearest->channels == format.channels &&
         nearest->is_yuv() == format.is_yuv() &&
         same_subsampling(descriptor_of(pixels), describe_for_ffmpeg(format));
}

bool is_laid_out_as(AVPixelFormat pixels, const Format& format) {
  if (!has_samples_of(pixels, format)) return false;
  const AVPixFmtDescriptor& theirs = descriptor_of(pixels);
  const AVPixFmtDescriptor ours = describe_for_ffmpeg(format);
  return !has_flag(theirs, AV_PIX_FMT_FLAG_BE) &&
         std::memcmp(theirs.comp, ours.comp, format.channels * sizeof ours.comp[0]) == 0;
}

bool is_yuv_with_alpha(AVPixelFormat pixels) {
  return is_yuv(descriptor_of(pixels)) && descriptor_of(pixels).nb_components == 4;
}

bool is_full_range(AVPixelFormat pixels) { return without_range(pixels) != pixels; }

MutableFrameView view_of(const AVFrame& frame, const Format& format) {
  std::array<MutablePlane, max_planes> planes{};
  for (int index = 0; index < format.plane_count(); ++index) {
    planes[index] = {frame.data[index], frame.linesize[index]};
  }
  return {format, std::span(planes).first(format.plane_count())};
}

/// Either kind of frame, as FFmpeg's image functions take it.
struct Repacker::Picture {
  explicit Picture(const AVFrame& frame)
      : name(without_range(AVPixelFormat(frame.format))),
        pixels(descriptor_of(name)),
        width(frame.width),
        height(frame.height),
        matrix(frame.colorspace),
        is_full(frame.color_range == AVCOL_RANGE_JPEG) {
    std::copy_n(frame.data, max_planes, planes.begin());
    std::copy_n(frame.linesize, max_planes, strides.begin());
  }

  explicit Picture(const FrameView& frame)
      : name(name_for_swscale(frame.format())),
        pixels(describe_for_ffmpeg(frame.format())),
        width(static_cast<int>(frame.format().width)),
        height(static_cast<int>(frame.format().height)) {
    for (int index = 0; index < frame.format().plane_count(); ++index) {
      planes[index] = const_cast<std::uint8_t*>(frame.row<std::uint8_t>(0, index));
      strides[index] = static_cast<int>(frame.plane(index).stride);
    }
  }

  /// Calls `visit(component, row, samples)` for every row of every component.
  template <class Visitor>
  void for_each_row(const Visitor& visit) const {
    for (int component = 0; component < pixels.nb_components; ++component) {
      const bool is_chroma = component == 1 || component == 2;
      const int samples = AV_CEIL_RSHIFT(width, is_chroma ? pixels.log2_chroma_w : 0);
      const int rows = AV_CEIL_RSHIFT(height, is_chroma ? pixels.log2_chroma_h : 0);
      for (int row = 0; row < rows; ++row) visit(component, row, samples);
    }
  }

  AVPixelFormat name;
  AVPixFmtDescriptor pixels;
  int width;
  int height;
  AVColorSpace matrix = AVCOL_SPC_UNSPECIFIED;
  bool is_full = true;
  std::array<std::uint8_t*, max_planes> planes{};
  std::array<int, max_planes> strides{};
};

void Repacker::unpack(const AVFrame& from, const MutableFrameView& to) {
  if (is_laid_out_as(AVPixelFormat(from.format), to.format())) {
    copy_samples(view_of(from, to.format()), to);
    return;
  }
  Picture ours(to);
  if (has_samples_of(AVPixelFormat(from.format), to.format())) {
    repack(Picture(from), ours);
  } else {
    scale(Picture(from), ours);
  }
}

void Repacker::pack(const FrameView& from, AVFrame& to) {
  if (is_laid_out_as(AVPixelFormat(to.format), from.format())) {
    copy_samples(from, view_of(to, from.format()));
    return;
  }
  Picture theirs(to);
  repack(Picture(from), theirs);
}

void Repacker::repack(const Picture& from, Picture& to) {
  // swscale is faster, but rescales deeper samples on the way and misses a last odd chroma sample.
  const bool has_whole_chroma = from.width % (1 << from.pixels.log2_chroma_w) == 0 &&
                                from.height % (1 << from.pixels.log2_chroma_h) == 0;
  if (from.pixels.comp[0].depth == 8 && has_whole_chroma && from.name != AV_PIX_FMT_NONE) {
    scale(from, to);
    return;
  }
  // Writing a line only sets bits.
  to.for_each_row([&](int component, int row, int samples) {
    const AVComponentDescriptor& where = to.pixels.comp[component];
    std::memset(to.planes[where.plane] + std::ptrdiff_t{row} * to.strides[where.plane], 0,
                static_cast<std::size_t>(samples) * where.step);
  });
  std::vector<std::uint32_t> line(from.width);
  std::array<const std::uint8_t*, max_planes> source{};
  std::ranges::copy(from.planes, source.begin());
  to.for_each_row([&](int component, int row, int samples) {
    av().av_read_image_line2(line.data(), source.data(), from.strides.data(), &from.pixels, 0, row,
                             component, samples, 0, sizeof line[0]);
    av().av_write_image_line2(line.data(), to.planes.data(), to.strides.data(), &to.pixels, 0, row,
                              component, samples, sizeof line[0]);
  });
}

void Repacker::scale(const Picture& from, const Picture& to) {
  if (scales_from_ != from.name) {
    scaler_.reset(av().sws_getContext(from.width, from.height, from.name, to.width, to.height,
                                      to.name, SWS_POINT | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT,
                                      nullptr, nullptr, nullptr));
    if (!scaler_) {
      fail(ErrorCode::unsupported, "FFmpeg cannot repack {} frames: {}",
           descriptor_of(from.name).name, cause_of(AVERROR(EINVAL)));
    }
    if (is_yuv_with_alpha(from.name)) {
      constexpr int unity = 1 << 16;
      const int* matrix = av().sws_getCoefficients(from.matrix);
      av().sws_setColorspaceDetails(scaler_.get(), matrix, from.is_full ? 1 : 0, matrix, 1, 0,
                                    unity, unity);
    }
    scales_from_ = from.name;
  }
  av().sws_scale(scaler_.get(), from.planes.data(), from.strides.data(), 0, from.height,
                 to.planes.data(), to.strides.data());
}

}  // namespace pixlane::io::video
