// Rows as floats, which hold every sample of every type exactly. This keeps the reference free of
// templates over sample types.
#pragma once

#include <span>
#include <vector>

#include "core/plane.hpp"
#include "primitives/primitives.hpp"

namespace pixlane::reference {

using Row = std::vector<float>;

Row load_row(const HostPlane& plane, int y);
void store_row(const Row& row, const HostPlane& plane, int y, primitives::Levels levels);
/// With the levels of the plane's own type.
void store_row(const Row& row, const HostPlane& plane, int y);

/// The input row under row `j` of the window of output row `y`, extended by the border, so that
/// tap i of output pixel x is its pixel x + i.
Row window_row(const HostPlane& input, const primitives::Window& window, int output_width, int y,
               int j);

}  // namespace pixlane::reference
