#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>

#include <pixlane/format.hpp>

#include "core/host_memory.hpp"

namespace pixlane {

/// The size and type of one interleaved plane. The size limits keep a row's bytes within an int.
struct Shape {
  int width = 0;
  int height = 0;
  int channels = 1;
  SampleType type = SampleType::u8;

  int row_samples() const { return width * channels; }
  std::size_t pixel_bytes() const { return channels * sample_bytes(type); }
  std::size_t row_bytes() const { return width * pixel_bytes(); }
  std::size_t bytes() const { return row_bytes() * height; }
  friend bool operator==(const Shape&, const Shape&) = default;
};

inline Shape plane_shape(const Format& format, int plane) {
  const PlaneSize size = format.plane_size(plane);
  return {static_cast<int>(size.width), static_cast<int>(size.height), size.channels, format.type};
}

/// How far a format's data lies above the lowest bit.
inline int unused_low_bits(const Format& format) {
  return format.high_bits ? 16 - format.depth() : 0;
}

/// The rows from `begin` up to, but not including, `end`.
struct RowRange {
  int begin = 0;
  int end = 0;

  int size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  friend bool operator==(const RowRange&, const RowRange&) = default;
};

/// The rows of a plane in host memory. They are aligned to their sample type and no further, and
/// nothing may be read or written beyond a row's own bytes.
struct HostPlane {
  Shape shape;
  std::byte* data = nullptr;
  std::ptrdiff_t stride = 0;
  /// If set, where each row is, in place of `data` and `stride`. Only some rows may be present.
  std::byte* const* rows = nullptr;

  template <class T = std::byte>
  T* row(int y) const {
    return reinterpret_cast<T*>(rows != nullptr ? rows[y] : data + y * stride);
  }
};

/// An uninitialised plane with no padding.
struct OwnedHostPlane {
  explicit OwnedHostPlane(const Shape& shape)
      : memory(allocate_host(shape.bytes())),
        plane{shape, memory.get(), static_cast<std::ptrdiff_t>(shape.row_bytes())} {}

  HostBytes memory;
  HostPlane plane;
};

inline void copy_rows(const HostPlane& from, const HostPlane& to, RowRange rows) {
  for (int y = rows.begin; y < rows.end; ++y) {
    std::memcpy(to.row(y), from.row(y), from.shape.row_bytes());
  }
}

/// From the lowest byte of a strided plane to its highest.
inline std::span<std::byte> extent_of(const HostPlane& plane) {
  const std::ptrdiff_t to_last_row = (plane.shape.height - 1) * plane.stride;
  return {plane.data + std::min<std::ptrdiff_t>(to_last_row, 0),
          static_cast<std::size_t>(std::abs(to_last_row)) + plane.shape.row_bytes()};
}

/// Whether two strided planes may share a byte.
inline bool overlap(const HostPlane& a, const HostPlane& b) {
  const auto starts_before_end = [](std::span<std::byte> one, std::span<std::byte> other) {
    return std::less{}(one.data(), other.data() + other.size());
  };
  return starts_before_end(extent_of(a), extent_of(b)) &&
         starts_before_end(extent_of(b), extent_of(a));
}

/// Calls `visit(T{})` with the C++ type of a sample.
template <class Visitor>
decltype(auto) with_sample_type(SampleType type, Visitor&& visit) {
  if (type == SampleType::u8) return visit(std::uint8_t{});
  if (type == SampleType::u16) return visit(std::uint16_t{});
  if (type == SampleType::s16) return visit(std::int16_t{});
  return visit(float{});
}

}  // namespace pixlane
