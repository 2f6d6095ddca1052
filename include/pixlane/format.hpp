#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace pixlane {

enum class SampleType { u8, u16, s16, f32 };

/// How a frame's channels are spread over planes.
enum class Layout {
  interleaved,  ///< One plane of whole pixels.
  planar,       ///< One plane a channel.
  yuv420,       ///< Y, U and V planes; U and V have half the width and height, rounded up.
  yuv422,       ///< Y, U and V planes; U and V have half the width, rounded up.
  yuv444,       ///< Y, U and V planes of one size.
  nv12,         ///< As yuv420, with U and V interleaved in the second plane.
};

enum class ChannelOrder { rgb, bgr };

/// Limited range is 16-235 for luma and 16-240 for chroma, scaled to the frame's depth.
enum class ColorRange { full, limited };

enum class ColorMatrix { unspecified, bt601, bt709, bt2020 };

inline constexpr std::int64_t max_frame_side = std::int64_t{1} << 24;
inline constexpr std::int64_t max_frame_pixels = std::int64_t{1} << 32;
inline constexpr int max_planes = 4;

constexpr std::size_t sample_bytes(SampleType type) {
  return type == SampleType::u8 ? 1 : type == SampleType::f32 ? 4 : 2;
}

/// The size of one plane, in pixels and in samples a pixel.
struct PlaneSize {
  std::int64_t width = 0;
  std::int64_t height = 0;
  int channels = 1;
};

/// Everything about a frame but where its samples are.
struct Format {
  std::int64_t width = 0;
  std::int64_t height = 0;
  int channels = 1;  ///< 1 to 4; 3 for the YUV layouts.
  SampleType type = SampleType::u8;
  Layout layout = Layout::interleaved;
  bool alpha = false;  ///< The last of 2 or 4 channels is opacity, not premultiplied.
  ChannelOrder order = ChannelOrder::rgb;
  int bits = 0;                         ///< Significant low bits of u8 or u16; 0 means all.
  ColorRange range = ColorRange::full;  ///< Limited needs YUV or gray of 8 bits or more.
  ColorMatrix matrix = ColorMatrix::unspecified;
  bool high_bits = false;  ///< `bits` counts the high bits of u16 instead, as in P010.

  bool is_yuv() const { return layout != Layout::interleaved && layout != Layout::planar; }
  /// `bits`, or the width of the type where that is 0.
  int depth() const { return bits != 0 ? bits : 8 * static_cast<int>(sample_bytes(type)); }
  int plane_count() const;
  PlaneSize plane_size(int plane) const;
  std::size_t row_bytes(int plane) const;
  /// The bytes of all planes, with no padding.
  std::size_t bytes() const;
  /// Throws Error if the fields contradict each other or pass the size limits.
  void validate() const;

  friend bool operator==(const Format&, const Format&) = default;
};

std::string_view to_string(SampleType type);
/// For people: "1920x1080 rgb u8".
std::string to_string(const Format& format);

}  // namespace pixlane
