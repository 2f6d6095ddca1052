// Arrays with named axes and any strides, seen as frames. Nothing here touches Python.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <pixlane/frame.hpp>

namespace pixlane::python {

inline constexpr int max_rank = 8;
using Extents = std::array<std::int64_t, max_rank>;

/// Someone else's samples.
struct Array {
  std::byte* data = nullptr;
  SampleType type = SampleType::u8;
  bool is_swapped = false;  ///< Its byte order is not the machine's.
  Memory memory;
  int rank = 0;
  Extents shape{};
  Extents strides{};  ///< In bytes.

  /// In C order with no gaps. It has no data yet.
  static Array packed(SampleType type, int rank, const Extents& shape);
  std::size_t bytes() const;
  bool may_share_memory(const Array& other) const;
};

/// Which axis is which. All the others count images.
struct Axes {
  int height = 0;
  int width = 1;
  int channel = -1;  ///< -1 if there is none.

  /// With no `letters`, they are HW, HWC or NHWC. Throws Error if they do not suit the array.
  static Axes parse(std::optional<std::string_view> letters, const Array& array);
};

/// One image of an array.
struct Image {
  Format format;  ///< Says interleaved, whatever the strides are.
  std::byte* data = nullptr;
  std::ptrdiff_t x_stride = 0;
  std::ptrdiff_t y_stride = 0;
  std::ptrdiff_t channel_stride = 0;
  bool is_swapped = false;
  Memory memory;

  static Image of(const MutableFrameView& interleaved);
  /// The same samples, if the library can use them where they are.
  std::optional<MutableFrameView> view() const;
  /// view(), or else a copy of a host image.
  Frame readable(int threads) const;
  /// An interleaved copy of a host image.
  Frame copy(int threads) const;
};

/// Between host images of one format that share no memory.
void copy_image(const Image& from, const Image& to, int threads);

/// The images of an array.
class Stack {
 public:
  /// Throws Error if they are empty or too large.
  Stack(const Array& array, const Axes& axes, bool alpha);

  const Array& array() const { return array_; }
  const Axes& axes() const { return axes_; }
  const Format& format() const { return format_; }
  std::int64_t count() const;
  Image at(std::int64_t index) const;

  /// format(), but planar if the channel axis comes before W.
  Format format_as_arranged() const;
  /// As many images of what a pipeline makes of format_as_arranged(), packed. It has no data yet.
  /// The axes stay, but C comes where there is colour, goes where that has become gray, and moves
  /// where the layout has changed.
  Stack like(const Format& result) const;
  /// These images in `array`, which has this one's shape.
  Stack held_by(const Array& array) const;

 private:
  bool counts_images(int axis) const;

  Array array_;
  Axes axes_;
  Format format_;
};

}  // namespace pixlane::python
