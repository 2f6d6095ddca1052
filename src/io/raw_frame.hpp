#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <pixlane/frame.hpp>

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

/// Changes the byte order of a frame's samples.
inline void swap_bytes(const MutableFrameView& frame) {
  const std::size_t item = sample_bytes(frame.format().type);
  for_each_run(frame, [item](std::byte* run, std::size_t bytes) {
    if (item == 2) {
      for (std::size_t at = 0; at < bytes; at += 2) std::swap(run[at], run[at + 1]);
    } else if (item == 4) {
      for (std::size_t at = 0; at < bytes; at += 4) std::reverse(run + at, run + at + 4);
    }
  });
}

}  // namespace pixlane::io
