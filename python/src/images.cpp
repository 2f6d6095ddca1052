#include "images.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <utility>

#include "core/cpu_limits.hpp"
#include "core/fail.hpp"
#include "core/integer_math.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"

namespace pixlane::python {
namespace {

/// What one thread copies at a time.
constexpr std::size_t copy_strip_bytes = 128 << 10;

/// From an array's lowest byte to the one after its highest.
std::pair<const std::byte*, const std::byte*> bounds_of(const Array& array) {
  std::ptrdiff_t low = 0;
  auto high = static_cast<std::ptrdiff_t>(sample_bytes(array.type));
  for (int axis = 0; axis < array.rank; ++axis) {
    (array.strides[axis] < 0 ? low : high) += (array.shape[axis] - 1) * array.strides[axis];
  }
  return {array.data + low, array.data + high};
}

bool has_packed_pixels(const Image& image) {
  const auto size = static_cast<std::ptrdiff_t>(sample_bytes(image.format.type));
  return (image.format.channels == 1 || image.channel_stride == size) &&
         (image.format.width == 1 || image.x_stride == size * image.format.channels);
}

template <std::size_t Size>
void copy_strided_row(const Image& from, const Image& to, std::int64_t y) {
  const bool swaps = from.is_swapped != to.is_swapped;
  const std::ptrdiff_t from_step = from.x_stride;
  const std::ptrdiff_t to_step = to.x_stride;
  const std::int64_t width = from.format.width;
  for (int channel = 0; channel < from.format.channels; ++channel) {
    const std::byte* source = from.data + y * from.y_stride + channel * from.channel_stride;
    std::byte* target = to.data + y * to.y_stride + channel * to.channel_stride;
    for (std::int64_t x = 0; x < width; ++x) {
      std::array<std::byte, Size> sample;
      std::memcpy(sample.data(), source + x * from_step, Size);
      if (swaps) std::reverse(sample.begin(), sample.end());
      std::memcpy(target + x * to_step, sample.data(), Size);
    }
  }
}

void copy_image_row(const Image& from, const Image& to, std::int64_t y) {
  if (has_packed_pixels(from) && has_packed_pixels(to) && from.is_swapped == to.is_swapped) {
    std::memcpy(to.data + y * to.y_stride, from.data + y * from.y_stride, from.format.row_bytes(0));
    return;
  }
  const std::size_t size = sample_bytes(from.format.type);
  (size == 1   ? copy_strided_row<1>
   : size == 2 ? copy_strided_row<2>
               : copy_strided_row<4>)(from, to, y);
}

}  // namespace

Array Array::packed(SampleType type, int rank, const Extents& shape) {
  Array array{.type = type, .memory = {}, .rank = rank, .shape = shape};
  auto stride = static_cast<std::int64_t>(sample_bytes(type));
  for (int axis = rank - 1; axis >= 0; --axis) {
    array.strides[axis] = stride;
    require(!__builtin_mul_overflow(stride, shape[axis], &stride), "the array is too large");
  }
  return array;
}

std::size_t Array::bytes() const {
  std::size_t total = sample_bytes(type);
  for (int axis = 0; axis < rank; ++axis) total *= shape[axis];
  return total;
}

bool Array::may_share_memory(const Array& other) const {
  if (bytes() == 0 || other.bytes() == 0) return false;
  const auto [low, high] = bounds_of(*this);
  const auto [other_low, other_high] = bounds_of(other);
  return std::less{}(low, other_high) && std::less{}(other_low, high);
}

Axes Axes::parse(std::optional<std::string_view> letters, const Array& array) {
  if (!letters) {
    require(array.rank >= 2 && array.rank <= 4,
            "an image has 2 axes (HW), 3 (HWC) or 4 (NHWC) unless axes= names them, not {}",
            array.rank);
    letters = array.rank == 2 ? "HW" : array.rank == 3 ? "HWC" : "NHWC";
  }
  const auto count = [&](char letter) { return std::ranges::count(*letters, letter); };
  require(letters->find_first_not_of("HWCNTZ") == std::string_view::npos && count('H') == 1 &&
              count('W') == 1 && count('C') <= 1,
          "axes needs one H, one W, at most one C, and N, T or Z for the others, not {}",
          quote(*letters));
  require(std::ssize(*letters) == array.rank, "axes={} names {} axes, but the array has {}",
          quote(*letters), letters->size(), array.rank);
  const auto position = [&](char letter) { return static_cast<int>(letters->find(letter)); };
  const Axes axes{position('H'), position('W'), count('C') != 0 ? position('C') : -1};
  if (axes.channel >= 0 && array.shape[axes.channel] > 4) {
    fail(ErrorCode::invalid_argument,
         "as {}, the array has {} channels, and the limit is 4; name its axes, as in axes='CHW' or "
         "'NHW'",
         *letters, array.shape[axes.channel]);
  }
  return axes;
}

Image Image::of(const MutableFrameView& interleaved) {
  const Format& format = interleaved.format();
  const auto size = static_cast<std::ptrdiff_t>(sample_bytes(format.type));
  return {
      format, interleaved.row(0), size * format.channels, interleaved.plane(0).stride, size, false,
      {}};
}

std::optional<MutableFrameView> Image::view() const {
  if (is_swapped) return std::nullopt;
  const bool is_interleaved = has_packed_pixels(*this);
  Format viewed = format;
  if (!is_interleaved) {
    if (format.width > 1 && std::cmp_not_equal(x_stride, sample_bytes(format.type)))
      return std::nullopt;
    viewed.layout = Layout::planar;
  }
  const auto row_bytes = static_cast<std::ptrdiff_t>(viewed.row_bytes(0));
  const std::ptrdiff_t stride = format.height == 1 ? row_bytes : y_stride;
  if (std::abs(stride) < row_bytes) return std::nullopt;
  std::array<MutablePlane, max_planes> planes;
  for (int plane = 0; plane < viewed.plane_count(); ++plane) {
    planes[plane] = {data + plane * channel_stride, stride};
  }
  return MutableFrameView(viewed, std::span(planes).first(viewed.plane_count()), memory);
}

Frame Image::readable(int threads) const {
  if (const auto in_place = view()) return {*in_place, nullptr};
  require(memory == Memory{}, "on a GPU, the W axis must come last here, or just before C");
  return copy(threads);
}

Frame Image::copy(int threads) const {
  Frame frame(format);
  copy_image(*this, of(frame), threads);
  return frame;
}

void copy_image(const Image& from, const Image& to, int threads) {
  const std::int64_t height = from.format.height;
  const auto strip = divide_up<std::int64_t>(copy_strip_bytes, from.format.row_bytes(0));
  const auto strips = static_cast<int>(divide_up(height, strip));
  parallel_for(strips, strips > 1 ? threads_to_use(threads) : 1, [&](int index, int /*worker*/) {
    for (std::int64_t y = index * strip; y < std::min(height, (index + 1) * strip); ++y) {
      copy_image_row(from, to, y);
    }
  });
}

Stack::Stack(const Array& array, const Axes& axes, bool alpha)
    : array_(array),
      axes_(axes),
      format_{.width = array.shape[axes.width],
              .height = array.shape[axes.height],
              .channels = axes.channel < 0 ? 1 : static_cast<int>(array.shape[axes.channel]),
              .type = array.type,
              .alpha = alpha} {
  format_.validate();
}

bool Stack::counts_images(int axis) const {
  return axis != axes_.height && axis != axes_.width && axis != axes_.channel;
}

std::int64_t Stack::count() const {
  std::int64_t images = 1;
  for (int axis = 0; axis < array_.rank; ++axis) {
    if (counts_images(axis)) images *= array_.shape[axis];
  }
  return images;
}

Image Stack::at(std::int64_t index) const {
  std::byte* data = array_.data;
  for (int axis = array_.rank - 1; axis >= 0; --axis) {
    if (!counts_images(axis)) continue;
    data += index % array_.shape[axis] * array_.strides[axis];
    index /= array_.shape[axis];
  }
  return {format_,
          data,
          array_.strides[axes_.width],
          array_.strides[axes_.height],
          axes_.channel < 0 ? 0 : array_.strides[axes_.channel],
          array_.is_swapped,
          array_.memory};
}

Format Stack::format_as_arranged() const {
  Format arranged = format_;
  if (axes_.channel >= 0 && axes_.channel < axes_.width) arranged.layout = Layout::planar;
  return arranged;
}

Stack Stack::like(const Format& result) const {
  if (result.is_yuv()) {
    fail(ErrorCode::unsupported, "an array cannot hold {}; end with color's yuv, rgb or gray",
         to_string(result));
  }
  Extents shape = array_.shape;
  shape[axes_.width] = result.width;
  shape[axes_.height] = result.height;
  Axes axes = axes_;
  int rank = array_.rank;
  const auto shift_axes = [&](int first, int by) {
    for (int* axis : {&axes.width, &axes.height}) *axis += *axis >= first ? by : 0;
    rank += by;
  };
  const bool is_planar = result.layout == Layout::planar;
  const bool became_gray = result.channels == 1 && format_.channels > 1 && !is_planar;
  const bool moves = result.layout != format_as_arranged().layout;
  if (axes.channel >= 0 && (moves || became_gray)) {
    std::shift_left(shape.begin() + axes.channel, shape.end(), 1);
    shift_axes(std::exchange(axes.channel, -1), -1);
  }
  if (axes.channel < 0 && !became_gray && (result.channels > 1 || axes_.channel >= 0)) {
    require(rank < max_rank, "the result would have more than {} axes", max_rank);
    axes.channel =
        is_planar ? std::min(axes.width, axes.height) : std::max(axes.width, axes.height) + 1;
    std::shift_right(shape.begin() + axes.channel, shape.end(), 1);
    shift_axes(axes.channel, 1);
  }
  if (axes.channel >= 0) shape[axes.channel] = result.channels;
  return {Array::packed(result.type, rank, shape), axes, result.alpha};
}

Stack Stack::held_by(const Array& array) const {
  Stack moved = *this;
  moved.array_ = array;
  return moved;
}

}  // namespace pixlane::python
