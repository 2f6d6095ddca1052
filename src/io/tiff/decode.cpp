#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/host_memory.hpp"
#include "io/tiff/page.hpp"

namespace pixlane::io {
namespace {

template <class T>
T load_sample(const std::byte* row, std::int64_t index) {
  T value;
  std::memcpy(&value, row + index * sizeof(T), sizeof(T));
  return value;
}

/// Samples of odd depths are packed from the high bit down, in either byte order.
unsigned load_bits(const std::byte* row, std::int64_t index, int bits) {
  const std::int64_t end = (index + 1) * bits;
  unsigned window = 0;
  for (std::int64_t at = index * bits / 8; at * 8 < end; ++at) {
    window = window << 8 | std::to_integer<unsigned>(row[at]);
  }
  return window >> (-end & 7) & ((1U << bits) - 1);
}

float half_to_float(std::uint16_t half) {
  const int exponent = half >> 10 & 31;
  const auto fraction = static_cast<float>(half & 1023);
  float size = std::ldexp(fraction + (exponent == 0 ? 0.F : 1024.F), std::max(exponent, 1) - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return half >> 15 != 0 ? -size : size;
}

/// One sample of each pixel in a row of a strip or a tile, and where they go.
struct SampleRun {
  const std::byte* row;
  int first;
  int step;
  std::int64_t pixels;
  std::byte* to;
  int to_step;

  template <class To, class Load>
  void convert(const Load& load) const {
    for (std::int64_t x = 0; x < pixels; ++x) {
      const auto value = static_cast<To>(load(first + x * step));
      std::memcpy(to + x * to_step * sizeof(To), &value, sizeof(To));
    }
  }

  template <class To, class From>
  void cast() const {
    convert<To>([this](std::int64_t index) { return load_sample<From>(row, index); });
  }
};

/// `channel` is the one that the run fills.
template <class To>
void convert_unsigned(const TiffPage& page, const SampleRun& run, int channel) {
  const int bits = page.bits;
  const unsigned most = (1U << bits) - 1;
  const bool is_alpha = page.format.alpha && channel == page.format.channels - 1;
  const unsigned flip = page.color == TiffPage::Color::inverted && !is_alpha ? most : 0;
  if (bits == 8 * sizeof(To) && flip == 0 && page.palette.empty()) return run.cast<To, To>();
  run.convert<To>([&](std::int64_t index) -> unsigned {
    const unsigned value = flip ^ (bits == 16 ? load_sample<std::uint16_t>(run.row, index)
                                              : load_bits(run.row, index, bits));
    if (!page.palette.empty()) return page.palette[3 * value + channel];
    return bits < 8 ? (value * 255 + most / 2) / most : value;
  });
}

void convert_to_float(const TiffPage& page, const SampleRun& run) {
  const bool is_wide = page.bits == 64;
  if (page.sample_format == SAMPLEFORMAT_UINT) {
    return is_wide ? run.cast<float, std::uint64_t>() : run.cast<float, std::uint32_t>();
  }
  if (page.sample_format == SAMPLEFORMAT_INT) {
    return is_wide ? run.cast<float, std::int64_t>() : run.cast<float, std::int32_t>();
  }
  if (page.bits != 16) return is_wide ? run.cast<float, double>() : run.cast<float, float>();
  run.convert<float>([&](std::int64_t index) {
    return half_to_float(load_sample<std::uint16_t>(run.row, index));
  });
}

void convert_run(const TiffPage& page, const SampleRun& run, int channel) {
  switch (page.format.type) {
    case SampleType::u8:
      return convert_unsigned<std::uint8_t>(page, run, channel);
    case SampleType::u16:
      return convert_unsigned<std::uint16_t>(page, run, channel);
    case SampleType::s16:
      if (page.bits == 16) return run.cast<std::int16_t, std::int16_t>();
      return run.convert<std::int16_t>([&](std::int64_t index) {
        return (load_sample<std::uint8_t>(run.row, index) ^ 128) - 128;
      });
    case SampleType::f32:
      return convert_to_float(page, run);
  }
}

/// Reads strips as tiles that are as wide as the page.
class PieceDecoder {
 public:
  PieceDecoder(TiffHandle& tiff, const TiffPage& page, std::span<const MutableFrameView> frames)
      : tiff_(tiff),
        page_(page),
        frames_(frames),
        is_tiled_(TIFFIsTiled(tiff.get()) != 0),
        width_(is_tiled_ ? tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : page.format.width),
        height_(is_tiled_ ? tiff.field<std::uint32_t>(TIFFTAG_TILELENGTH)
                          : std::min<std::int64_t>(tiff.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP),
                                                   page.format.height)),
        row_bytes_((width_ * (page.is_planar ? 1 : page.samples) * page.bits + 7) / 8),
        is_verbatim_(frames.size() == 1 && !page.is_planar &&
                     page.color == TiffPage::Color::direct &&
                     page.bits == 8 * static_cast<int>(sample_bytes(page.format.type)) &&
                     (page.bits < 32 || page.sample_format == SAMPLEFORMAT_IEEEFP)) {
    tiff.check(width_ > 0 && height_ > 0);
  }

  void decode() {
    const Format& format = page_.format;
    std::uint32_t piece = 0;
    for (int plane = 0; plane < (page_.is_planar ? page_.samples : 1); ++plane) {
      for (std::int64_t y = 0; y < format.height; y += height_) {
        for (std::int64_t x = 0; x < format.width; x += width_) {
          decode_piece(
              piece++, plane,
              {x, y, std::min(width_, format.width - x), std::min(height_, format.height - y)});
        }
      }
    }
  }

 private:
  void decode_piece(std::uint32_t piece, int plane, const Rect& area) {
    if (is_verbatim_ && !is_tiled_ && frames_[0].plane(0).stride == row_bytes_) {
      return read(piece, frames_[0].row(area.y), area.height);
    }
    if (!buffer_) buffer_ = allocate_host(row_bytes_ * height_);
    read(piece, buffer_.get(), is_tiled_ ? height_ : area.height);
    for (std::int64_t y = 0; y < area.height; ++y) {
      place_row(buffer_.get() + y * row_bytes_, plane, {area.x, area.y + y, area.width, 1});
    }
  }

  void read(std::uint32_t piece, std::byte* to, std::int64_t rows) {
    const tmsize_t bytes = rows * row_bytes_;
    const auto read_piece = is_tiled_ ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    tiff_.check_decoded(read_piece(tiff_.get(), piece, to, bytes) == bytes);
  }

  void place_row(const std::byte* row, int plane, const Rect& area) const {
    const int channels = page_.format.channels;
    const std::size_t item = sample_bytes(page_.format.type);
    if (is_verbatim_) {
      std::memcpy(frames_[0].row(area.y) + area.x * channels * item, row,
                  area.width * channels * item);
      return;
    }
    const int step = page_.is_planar ? 1 : page_.samples;
    const bool has_palette = !page_.palette.empty();
    for (int index = 0; index < (has_palette ? channels : step); ++index) {
      const int channel = (plane + index) % channels;
      std::byte* to = frames_[(plane + index) / channels].row(area.y);
      convert_run(page_,
                  {row, has_palette ? 0 : index, step, area.width,
                   to + (area.x * channels + channel) * item, channels},
                  channel);
    }
  }

  TiffHandle& tiff_;
  const TiffPage& page_;
  std::span<const MutableFrameView> frames_;
  bool is_tiled_;
  std::int64_t width_;
  std::int64_t height_;
  std::int64_t row_bytes_;
  bool is_verbatim_;
  HostBytes buffer_;
};

void render_page(TiffHandle& tiff, const MutableFrameView& frame) {
  const auto width = static_cast<std::uint32_t>(frame.format().width);
  const auto height = static_cast<std::uint32_t>(frame.format().height);
  std::vector<std::uint32_t> raster(std::size_t{width} * height);
  // Asking for the file's own orientation leaves the turning to the caller.
  tiff.check_decoded(TIFFReadRGBAImageOriented(tiff.get(), width, height, raster.data(),
                                               tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION),
                                               1) != 0);
  for (std::size_t y = 0; y < height; ++y) {
    std::byte* to = frame.row(static_cast<std::int64_t>(y));
    for (std::size_t x = 0; x < width; ++x) std::memcpy(to + 3 * x, &raster[y * width + x], 3);
  }
}

template <class T>
void divide_by_alpha(const MutableFrameView& frame, double opaque) {
  const Format& format = frame.format();
  const int colors = format.channels - 1;
  for (std::int64_t y = 0; y < format.height; ++y) {
    for (std::int64_t x = 0; x < format.width; ++x) {
      std::byte* pixel = frame.row(y) + x * format.channels * sizeof(T);
      const double alpha = load_sample<T>(pixel, colors);
      if (alpha <= 0) continue;
      SampleRun{pixel, 0, 1, colors, pixel, 1}.convert<T>([&](std::int64_t channel) {
        const double value = load_sample<T>(pixel, channel) * opaque / alpha;
        if (std::is_floating_point_v<T>) return value;
        return std::clamp<double>(std::round(value), std::numeric_limits<T>::lowest(), opaque);
      });
    }
  }
}

void unpremultiply(const TiffPage& page, const MutableFrameView& frame) {
  switch (page.format.type) {
    case SampleType::u8:
      return divide_by_alpha<std::uint8_t>(frame, 255);
    case SampleType::u16:
      return divide_by_alpha<std::uint16_t>(frame, std::ldexp(1, page.bits) - 1);
    case SampleType::s16:
      return divide_by_alpha<std::int16_t>(frame, std::ldexp(1, page.bits - 1) - 1);
    case SampleType::f32:
      return divide_by_alpha<float>(
          frame, page.sample_format == SAMPLEFORMAT_IEEEFP ? 1 : std::ldexp(1, page.bits) - 1);
  }
}

}  // namespace

void decode_page(TiffHandle& tiff, const TiffPage& page, std::span<const MutableFrameView> frames) {
  tiff.check(true);  // Forgets complaints about tags.
  if (page.color == TiffPage::Color::rendered) return render_page(tiff, frames[0]);
  PieceDecoder(tiff, page, frames).decode();
  if (page.is_premultiplied) unpremultiply(page, frames[0]);
}

}  // namespace pixlane::io
