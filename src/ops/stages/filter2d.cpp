#include "ops/definition.hpp"
#include "ops/linear.hpp"

namespace pixlane::ops {
namespace {

primitives::Window window_for(const Filter2d& stage) {
  return anchored_window({stage.kernel.width, stage.kernel.height},
                         {stage.anchor_x, stage.anchor_y}, stage.border);
}

}  // namespace

Definition define(Filter2d& stage) {
  return {
      .name = "filter2d",
      .summary = "Correlation with a kernel, neither flipped nor normalised, as cv::filter2D.",
      .types = all_sample_types(),
      .parameters = {{"kernel", &stage.kernel, "The weights.", Need::required},
                     anchor_x_parameter(stage.anchor_x),
                     anchor_y_parameter(stage.anchor_y),
                     delta_parameter(stage.delta),
                     dtype_parameter(stage.dtype),
                     border_parameter(stage.border),
                     on_parameter(stage.on)},
      .check =
          [&stage] {
            window_for(stage);
            check_fits_f32("delta", stage.delta);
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
