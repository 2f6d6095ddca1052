#include "core/fail.hpp"
#include "ops/definition.hpp"
#include "ops/linear.hpp"

namespace pixlane::ops {
namespace {

const std::vector<double>& checked_taps(std::string_view name, const Kernel& kernel) {
  require(kernel.width == 1 || kernel.height == 1, "{} must be one row or one column, not {}x{}",
          name, kernel.width, kernel.height);
  require(std::ssize(kernel.weights) <= max_axis_taps, "{} has {} weights; the limit is {}", name,
          kernel.weights.size(), max_axis_taps);
  return kernel.weights;
}

SeparableCorrelation factors_of(const Separable& stage) {
  check_fits_f32("delta", stage.delta);
  return {.x_taps = checked_taps("kernel_x", stage.kernel_x),
          .y_taps = checked_taps("kernel_y", stage.kernel_y),
          .anchor = {stage.anchor_x, stage.anchor_y},
          .delta = stage.delta,
          .type = stage.dtype,
          .border = stage.border};
}

}  // namespace

Definition define(Separable& stage) {
  return {
      .name = "separable",
      .summary = "Correlation with one list of weights across and one down, as cv::sepFilter2D.",
      .types = all_sample_types(),
      .parameters = {{"kernel_x", &stage.kernel_x, "The weights across, as a row or a column.",
                      Need::required},
                     {"kernel_y", &stage.kernel_y, "The weights down, as a row or a column.",
                      Need::required},
                     anchor_x_parameter(stage.anchor_x),
                     anchor_y_parameter(stage.anchor_y),
                     delta_parameter(stage.delta),
                     dtype_parameter(stage.dtype),
                     border_parameter(stage.border),
                     on_parameter(stage.on)},
      .check = [&stage] { factors_of(stage).window(); },
      .lower =
          [&stage](Lowering& lowering) { correlate_planes(lowering, stage.on, factors_of(stage)); },
  };
}

}  // namespace pixlane::ops
