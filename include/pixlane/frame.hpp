#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include <pixlane/format.hpp>

namespace pixlane {

/// Where a frame's samples live.
struct Memory {
  enum class Kind { host, cuda };

  Kind kind = Kind::host;
  int device = 0;  ///< The CUDA ordinal, for Kind::cuda.

  static constexpr Memory cuda(int device = 0) { return {Kind::cuda, device}; }
  friend bool operator==(const Memory&, const Memory&) = default;
};

/// The first row of a plane, and the bytes from one row to the next, which may be negative.
template <class Void>
struct BasicPlane {
  Void* data = nullptr;
  std::ptrdiff_t stride = 0;
};
using Plane = BasicPlane<const void>;
using MutablePlane = BasicPlane<void>;

struct Rect {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
};

/// What a filter sees beyond the edge of a region.
enum class Outside {
  border,  ///< The stage's border rule, as if the region were a frame of its own.
  parent,  ///< The frame it was cut from: the result is that region of the filtered parent.
};

/// The pixels of its parent that a view may read on each side.
struct Margins {
  std::int64_t left = 0;
  std::int64_t top = 0;
  std::int64_t right = 0;
  std::int64_t bottom = 0;

  friend bool operator==(const Margins&, const Margins&) = default;
};

/// Read access to samples that someone else owns. Constructors throw Error on a bad format.
class FrameView {
 public:
  FrameView() = default;
  /// Planes that follow each other with no padding.
  FrameView(const Format& format, const void* data, Memory memory = {});
  /// An interleaved frame with `stride` bytes from row to row.
  FrameView(const Format& format, const void* data, std::ptrdiff_t stride, Memory memory = {});
  FrameView(const Format& format, std::span<const Plane> planes, Memory memory = {});

  const Format& format() const { return format_; }
  Memory memory() const { return memory_; }
  const Margins& margins() const { return margins_; }
  Plane plane(int index) const { return planes_.at(static_cast<std::size_t>(index)); }

  template <class T = std::byte>
  const T* row(std::int64_t y, int plane_index = 0) const {
    const Plane rows = plane(plane_index);
    return reinterpret_cast<const T*>(static_cast<const std::byte*>(rows.data) + y * rows.stride);
  }

  /// A view of part of this one, which may reach into its margins. In subsampled YUV it starts on
  /// a chroma sample.
  FrameView region(const Rect& rect, Outside outside = Outside::border) const;

 private:
  Format format_;
  std::array<Plane, max_planes> planes_{};
  Memory memory_;
  Margins margins_;
};

/// Write access to samples that someone else owns.
class MutableFrameView : public FrameView {
 public:
  MutableFrameView() = default;
  MutableFrameView(const Format& format, void* data, Memory memory = {})
      : FrameView(format, data, memory) {}
  MutableFrameView(const Format& format, void* data, std::ptrdiff_t stride, Memory memory = {})
      : FrameView(format, data, stride, memory) {}
  MutableFrameView(const Format& format, std::span<const MutablePlane> planes, Memory memory = {});

  MutablePlane plane(int index) const {
    const Plane rows = FrameView::plane(index);
    return {const_cast<void*>(rows.data), rows.stride};
  }

  template <class T = std::byte>
  T* row(std::int64_t y, int plane_index = 0) const {
    return const_cast<T*>(FrameView::row<T>(y, plane_index));
  }

  MutableFrameView region(const Rect& rect, Outside outside = Outside::border) const {
    return MutableFrameView(FrameView::region(rect, outside));
  }

 private:
  explicit MutableFrameView(const FrameView& writable) : FrameView(writable) {}
};

/// A frame that owns its samples. Copies share them, as copies of a std::shared_ptr do.
class Frame : public MutableFrameView {
 public:
  Frame() = default;
  /// Uninitialised host memory; the planes follow each other with no padding.
  explicit Frame(const Format& format);
  /// Keeps `owner`, which holds the memory of `view`, for as long as a copy of the frame lives.
  Frame(const MutableFrameView& view, std::shared_ptr<void> owner)
      : MutableFrameView(view), owner_(std::move(owner)) {}

  /// A copy of a host frame's samples.
  static Frame copy_of(const FrameView& source);

 private:
  std::shared_ptr<void> owner_;
};

/// Copies between host frames of one size, type and layout, which must not overlap.
void copy_samples(const FrameView& source, const MutableFrameView& destination);

}  // namespace pixlane
