#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include <pixlane/format.hpp>

namespace pixlane::io {

static_assert(std::endian::native == std::endian::little,
              "the readers and writers take samples in memory to be little-endian");

/// Calls `visit(start, bytes)` for a frame's samples in file order: once for a plane that has no
/// padding, and otherwise once a row.
template <class View, class Visitor>
void for_each_run(const View& frame, const Visitor& visit) {
  const Format& format = frame.format();
  for (int plane = 0; plane < format.plane_count(); ++plane) {
    const std::size_t row_bytes = format.row_bytes(plane);
    const std::int64_t height = format.plane_size(plane).height;
    const bool packed = frame.plane(plane).stride == static_cast<std::ptrdiff_t>(row_bytes);
    const std::int64_t rows = packed ? height : 1;
    for (std::int64_t y = 0; y < height; y += rows) visit(frame.row(y, plane), row_bytes * rows);
  }
}

}  // namespace pixlane::io
