#pragma once

#include <algorithm>

#include <pixlane/stages.hpp>

namespace pixlane {

/// The index in [0, size) that stands for `position`, at any distance from the edge; -1 where
/// Border::constant supplies the value.
constexpr int border_index(int position, int size, Border border) {
  if (position >= 0 && position < size) return position;
  const auto modulo = [position](int period) { return (position % period + period) % period; };
  switch (border) {
    case Border::replicate:
      return std::clamp(position, 0, size - 1);
    case Border::wrap:
      return modulo(size);
    case Border::reflect:
      return std::min(modulo(2 * size), 2 * size - 1 - modulo(2 * size));
    case Border::reflect101:
      return size == 1 ? 0 : std::min(modulo(2 * size - 2), 2 * size - 2 - modulo(2 * size - 2));
    case Border::constant:
      break;
  }
  return -1;
}

}  // namespace pixlane
