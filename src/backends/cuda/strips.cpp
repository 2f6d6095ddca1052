#include "backends/cuda/strips.hpp"

#include <algorithm>
#include <limits>

#include "core/integer_math.hpp"

namespace pixlane::cuda {

void add_rings(Variant& variant, const primitives::Window& window, Keeps keeps) {
  Tiling& tiling = variant.tiling;
  const int halo_stages = divide_up(window.height - 1, tiling.step);
  tiling.stages = 2 + (keeps == Keeps::pixels ? halo_stages : 0);
  tiling.plane_stages = 1 + (keeps == Keeps::planes ? halo_stages : 0);
  variant.shared_bytes += tiling.step * (std::int64_t{tiling.stages} * tiling.pitch +
                                         std::int64_t{tiling.plane_stages} * tiling.planes_pitch);
}

int strip_height(const Tiling& tiling, int window_height, int rows) {
  const int blocks = tiling.resident;
  const int steps = divide_up(rows, tiling.step);
  // In steps. Filling the rings costs less than filtering.
  const double start = 0.25 + 0.5 * divide_up(window_height - 1, tiling.step);
  double least = std::numeric_limits<double>::infinity();
  int best = steps;
  for (int waves = 1; waves <= 6; ++waves) {
    const int height = divide_up(steps, std::max(waves * blocks / tiling.across, 1));
    // Blocks differ in speed, so the last ones end about half a wave late.
    const double time =
        (divide_up(tiling.across * divide_up(steps, height), blocks) + 0.5) * (height + start);
    if (time >= least) continue;
    least = time;
    best = height;
  }
  return best * tiling.step;
}

}  // namespace pixlane::cuda
