#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "ops/definition.hpp"
#include "ops/linear.hpp"

namespace pixlane::ops {
namespace {

int resolve_anchor(std::string_view name, int anchor, int size) {
  require(anchor >= -1 && anchor < size, "{} must lie in the kernel, 0 to {}, not {}", name,
          size - 1, anchor);
  return anchor == -1 ? size / 2 : anchor;
}

primitives::Window window_for(const Filter2d& stage) {
  const Kernel& kernel = stage.kernel;
  return {kernel.width, kernel.height, resolve_anchor("anchor_x", stage.anchor_x, kernel.width),
          resolve_anchor("anchor_y", stage.anchor_y, kernel.height), stage.border};
}

}  // namespace

Definition define(Filter2d& stage) {
  return {
      .name = "filter2d",
      .summary = "Correlation with a kernel, neither flipped nor normalised, as cv::filter2D.",
      .types = all_sample_types(),
      .parameters = {{"kernel", &stage.kernel, "The weights.", Need::required},
                     {"anchor_x", &stage.anchor_x,
                      "The kernel's column over the pixel; -1 is the centre."},
                     {"anchor_y", &stage.anchor_y,
                      "The kernel's row over the pixel; -1 is the centre."},
                     {"delta", &stage.delta, "Added before rounding."},
                     dtype_parameter(stage.dtype),
                     border_parameter(stage.border),
                     on_parameter(stage.on)},
      .check =
          [&stage] {
            window_for(stage);
            require(std::abs(stage.delta) <= std::numeric_limits<float>::max(),
                    "delta must fit f32, but is {}", stage.delta);
          },
      .lower =
          [&stage](Lowering& lowering) {
            const Correlation correlation{window_for(stage), stage.kernel.weights, stage.delta,
                                          stage.dtype};
            lowering.filter_planes(
                stage.on, [&](const Part& part) { return correlate(lowering, part, correlation); });
          },
  };
}

}  // namespace pixlane::ops
