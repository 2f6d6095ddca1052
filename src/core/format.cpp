#include <pixlane/format.hpp>

#include "core/fail.hpp"

namespace pixlane {
namespace {

std::string channel_names(const Format& format) {
  switch (format.layout) {
    case Layout::yuv420:
      return "yuv420";
    case Layout::yuv422:
      return "yuv422";
    case Layout::yuv444:
      return "yuv444";
    case Layout::nv12:
      return "nv12";
    default:
      break;
  }
  const std::string prefix = format.layout == Layout::planar ? "planar " : "";
  const std::string color = format.order == ChannelOrder::rgb ? "rgb" : "bgr";
  if (format.channels == 1) return "gray";
  if (format.channels == 3) return prefix + color;
  if (!format.alpha) return fmt::format("{}{}-channel", prefix, format.channels);
  return prefix + (format.channels == 2 ? "gray+alpha" : color + "a");
}

}  // namespace

int Format::plane_count() const {
  if (layout == Layout::interleaved) return 1;
  return layout == Layout::nv12 ? 2 : channels;
}

PlaneSize Format::plane_size(int plane) const {
  if (layout == Layout::interleaved) return {width, height, channels};
  if (plane == 0 || layout == Layout::planar || layout == Layout::yuv444) return {width, height, 1};
  return {(width + 1) / 2, layout == Layout::yuv422 ? height : (height + 1) / 2,
          layout == Layout::nv12 ? 2 : 1};
}

std::size_t Format::row_bytes(int plane) const {
  const PlaneSize size = plane_size(plane);
  return static_cast<std::size_t>(size.width * size.channels) * sample_bytes(type);
}

std::size_t Format::bytes() const {
  std::size_t total = 0;
  for (int plane = 0; plane < plane_count(); ++plane) {
    total += row_bytes(plane) * static_cast<std::size_t>(plane_size(plane).height);
  }
  return total;
}

void Format::validate() const {
  require(width > 0 && height > 0, "a frame of {}x{} pixels is empty", width, height);
  require(width <= max_frame_side && height <= max_frame_side && width * height <= max_frame_pixels,
          "a frame of {}x{} pixels is too large: the limits are {} a side and {} in all", width,
          height, max_frame_side, max_frame_pixels);
  require(channels >= 1 && channels <= 4, "a frame has 1 to 4 channels, not {}", channels);
  require(!alpha || channels == 2 || channels == 4, "alpha needs 2 or 4 channels, not {}",
          channels);
  const bool is_unsigned = type == SampleType::u8 || type == SampleType::u16;
  require(
      bits == 0 || (is_unsigned && bits > 0 && bits <= 8 * static_cast<int>(sample_bytes(type))),
      "{} samples cannot have bits={}", to_string(type), bits);
  require(!high_bits || type == SampleType::u16,
          "only u16 samples can keep their data in the high bits");
  require(!is_yuv() || (channels == 3 && is_unsigned), "a YUV frame has 3 channels of u8 or u16");
  require(range == ColorRange::full || (is_unsigned && depth() >= 8 && (is_yuv() || channels == 1)),
          "limited range needs a YUV or gray frame of u8 or u16 with 8 bits or more");
}

std::string_view to_string(SampleType type) {
  switch (type) {
    case SampleType::u8:
      return "u8";
    case SampleType::u16:
      return "u16";
    case SampleType::s16:
      return "s16";
    case SampleType::f32:
      return "f32";
  }
  return "unknown";
}

std::string to_string(const Format& format) {
  std::string text = fmt::format("{}x{} {} {}", format.width, format.height, channel_names(format),
                                 to_string(format.type));
  if (format.depth() != 8 * static_cast<int>(sample_bytes(format.type))) {
    text += fmt::format(" ({}-bit{})", format.bits, format.high_bits ? ", high" : "");
  }
  return text;
}

}  // namespace pixlane
