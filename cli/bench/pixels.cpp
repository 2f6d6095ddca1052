#include "bench/pixels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <type_traits>

#include "core/border.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/files.hpp"

namespace pixlane::bench {
namespace {

/// `value(x, y, channel)` gives each sample on a scale of 16 bits.
template <class Value>
Frame make_frame(const Format& format, Value value) {
  Frame frame(format);
  const double scale = level_size(format.type) / 256;
  with_sample_type(format.type, [&]<class T>(T) {
    for (int plane = 0; plane < format.plane_count(); ++plane) {
      const Shape shape = plane_shape(format, plane);
      for (int y = 0; y < shape.height; ++y) {
        T* sample = frame.row<T>(y, plane);
        for (int x = 0; x < shape.width; ++x) {
          for (int c = plane; c < plane + shape.channels; ++c) {
            *sample++ = static_cast<T>(value(x, y, c) * scale);
          }
        }
      }
    }
  });
  return frame;
}

Frame tiled_photo(const Format& format, const Frame& photo) {
  const HostPlane source = host_plane(photo);
  const Shape& shape = source.shape;
  return make_frame(format, [&](int x, int y, int c) {
    constexpr int green = 1;
    const int channel = shape.channels < 3 ? 0 : format.channels == 1 ? green : c;
    const auto* row = source.row<std::uint8_t>(border_index(y, shape.height, Border::reflect));
    return 257 * row[border_index(x, shape.width, Border::reflect) * shape.channels + channel];
  });
}

/// Rises from 0 to `top` by 1 a step, falls back, and repeats.
int zigzag(int step, int top) { return top - std::abs(step % (2 * top) - top); }

/// Adds up the gaps in `total.mean`.
template <class T>
void add_gaps(const T* first, const T* second, std::size_t count, Difference& total) {
  if (std::memcmp(first, second, count * sizeof(T)) == 0) return;
  // Integer sums vectorise, which matters for 4K frames.
  using Wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>;
  T largest = 0;
  Wide sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const T gap = first[i] > second[i] ? first[i] - second[i] : second[i] - first[i];
    largest = std::max(largest, gap);
    sum += gap;
  }
  total.largest = std::max(total.largest, static_cast<double>(largest));
  total.mean += static_cast<double>(sum);
}

}  // namespace

Frame load_photo(const std::string& path) {
  const io::OpenedInput input = io::open_input(path);
  const Format& format = input.reader->format();
  require(format.type == SampleType::u8, "--input takes u8 samples, and {} is {}", quote(path),
          to_string(format));
  Frame frame(format);
  input.reader->read(frame);
  return frame;
}

Frame make_picture(Picture picture, const Format& format, const std::optional<Frame>& photo) {
  constexpr int level = 256;
  if (picture == Picture::flat) return make_frame(format, [](int, int, int) { return 100 * 257; });
  if (picture == Picture::busy && photo) return tiled_photo(format, *photo);

  std::mt19937 random(picture == Picture::operand ? 2 : 1);
  const int least = picture == Picture::operand ? level : 0;
  return make_frame(format, [&](int x, int y, int c) {
    const int noise = static_cast<int>(random() >> 16);
    if (picture != Picture::smooth) return std::max(noise, least);
    const int slopes = zigzag(x + 70 * c, 190) + zigzag(y + 110 * c, 170);
    return 36 * level + slopes * level / 2 + noise % (2 * level);
  });
}

Frame zero_frame(const Format& format) {
  Frame frame(format);
  std::memset(frame.row(0), 0, format.bytes());
  return frame;
}

HostPlane host_plane(const FrameView& frame, int plane) {
  return {plane_shape(frame.format(), plane), const_cast<std::byte*>(frame.row(0, plane)),
          frame.plane(plane).stride};
}

Output Output::of(const Histogram& histogram) {
  Output output;
  for (const ChannelHistogram& channel : histogram.channels) {
    output.counts.insert(output.counts.end(), channel.counts.begin(), channel.counts.end());
  }
  return output;
}

Difference difference(const FrameView& first, const FrameView& second) {
  const Format& format = first.format();
  Difference total;
  with_sample_type(format.type, [&]<class T>(T) {
    for (int plane = 0; plane < format.plane_count(); ++plane) {
      const Shape shape = plane_shape(format, plane);
      for (int y = 0; y < shape.height; ++y) {
        add_gaps(first.row<T>(y, plane), second.row<T>(y, plane), shape.row_samples(), total);
      }
    }
  });
  const double level = level_size(format.type);
  const std::size_t samples = format.bytes() / sample_bytes(format.type);
  return {total.largest / level, total.mean / level / static_cast<double>(samples)};
}

Difference difference(const Output& first, const Output& second) {
  if (first.counts.size() != second.counts.size()) return {INFINITY, INFINITY};
  if (first.counts.empty()) return difference(first.image, second.image);
  Difference total;
  add_gaps(first.counts.data(), second.counts.data(), first.counts.size(), total);
  return {total.largest, total.mean / static_cast<double>(first.counts.size())};
}

}  // namespace pixlane::bench
