#pragma once

#include <algorithm>
#include <cstring>

#include "core/border.hpp"
#include "core/plane.hpp"
#include "primitives/primitives.hpp"

namespace pixlane::cpu {

/// Row `y` of `input` under the window's border rule, or null where the constant border fills it.
template <class T>
const T* bordered_row(const HostPlane& input, const primitives::Window& window, int y) {
  const int source = border_index(y, input.shape.height, window.border);
  return source < 0 ? nullptr : input.row<T>(source);
}

/// Writes pixels `first` up to `last` of a bordered_row to `out`. Either may lie at any distance
/// outside the row.
template <class T>
void copy_extended(const T* row, const Shape& shape, const primitives::Window& window, int first,
                   int last, T* out) {
  const std::ptrdiff_t channels = shape.channels;
  const auto fill = static_cast<T>(window.fill);
  if (row == nullptr) {
    std::fill_n(out, (last - first) * channels, fill);
    return;
  }
  const auto copy_outside = [&](int from, int to) {
    for (int x = from; x < to; ++x) {
      const int source = border_index(x, shape.width, window.border);
      for (int c = 0; c < channels; ++c) {
        out[(x - first) * channels + c] = source < 0 ? fill : row[source * channels + c];
      }
    }
  };
  const int inside_first = std::clamp(0, first, last);
  const int inside_last = std::clamp(shape.width, inside_first, last);
  copy_outside(first, inside_first);
  if (inside_first < inside_last) {
    std::memcpy(out + (inside_first - first) * channels, row + inside_first * channels,
                (inside_last - inside_first) * channels * sizeof(T));
  }
  copy_outside(inside_last, last);
}

}  // namespace pixlane::cpu
