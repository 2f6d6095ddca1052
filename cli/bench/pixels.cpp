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
    for (int y = 0; y < format.height; ++y) {
      T* sample = frame.row<T>(y);
      for (int x = 0; x < format.width; ++x) {
        for (int c = 0; c < format.channels; ++c)
          *sample++ = static_cast<T>(value(x, y, c) * scale);
      }
    }
  });
  return frame;
}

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

Frame busy_frame(const Format& format, const std::optional<Frame>& photo) {
  if (!photo) {
    std::mt19937 random(1);
    return make_frame(format, [&](int, int, int) { return static_cast<int>(random() >> 16); });
  }
  const HostPlane source = host_plane(*photo);
  const Shape& shape = source.shape;
  return make_frame(format, [&](int x, int y, int c) {
    constexpr int green = 1;
    const int channel = shape.channels < 3 ? 0 : format.channels == 1 ? green : c;
    const auto* row = source.row<std::uint8_t>(border_index(y, shape.height, Border::reflect));
    return 257 * row[border_index(x, shape.width, Border::reflect) * shape.channels + channel];
  });
}

Frame flat_frame(const Format& format) {
  return make_frame(format, [](int, int, int) { return 100 * 257; });
}

Frame zero_frame(const Format& format) {
  Frame frame(format);
  std::memset(frame.row(0), 0, format.bytes());
  return frame;
}

HostPlane host_plane(const FrameView& frame) {
  return {plane_shape(frame.format(), 0), const_cast<std::byte*>(frame.row(0)),
          frame.plane(0).stride};
}

Output Output::of(const Histogram& histogram) {
  Output output;
  for (const ChannelHistogram& channel : histogram.channels) {
    output.counts.insert(output.counts.end(), channel.counts.begin(), channel.counts.end());
  }
  return output;
}

Difference difference(const FrameView& first, const FrameView& second) {
  const Shape shape = plane_shape(first.format(), 0);
  Difference total;
  with_sample_type(shape.type, [&]<class T>(T) {
    for (int y = 0; y < shape.height; ++y) {
      add_gaps(first.row<T>(y), second.row<T>(y), shape.row_samples(), total);
    }
  });
  const double level = level_size(shape.type);
  return {total.largest / level, total.mean / level / shape.row_samples() / shape.height};
}

Difference difference(const Output& first, const Output& second) {
  if (first.counts.size() != second.counts.size()) return {INFINITY, INFINITY};
  if (first.counts.empty()) return difference(first.image, second.image);
  Difference total;
  add_gaps(first.counts.data(), second.counts.data(), first.counts.size(), total);
  return {total.largest, total.mean / static_cast<double>(first.counts.size())};
}

}  // namespace pixlane::bench
