#include "ops/definition.hpp"
#include "ops/linear.hpp"

namespace pixlane::ops {
namespace {

struct Axis {
  int anchor;
  int growth;
};

Axis axis_for(ConvolveMode mode, int size) {
  if (mode == ConvolveMode::full) return {size - 1, size - 1};
  if (mode == ConvolveMode::valid) return {0, 1 - size};
  return {size / 2, 0};
}

void lower(const Convolve& stage, Lowering& lowering) {
  const Kernel& kernel = stage.kernel;
  const std::vector<double> flipped(kernel.weights.rbegin(), kernel.weights.rend());
  const Axis x = axis_for(stage.mode, kernel.width);
  const Axis y = axis_for(stage.mode, kernel.height);
  const Correlation correlation{
      .window = {kernel.width, kernel.height, x.anchor, y.anchor, stage.border},
      .weights = flipped,
      .type = stage.dtype,
      .growth = {x.growth, y.growth}};
  lowering.filter_planes(stage.on,
                         [&](const Part& part) { return correlate(lowering, part, correlation); });
}

}  // namespace

Definition define(Convolve& stage) {
  return {
      .name = "convolve",
      .summary = "Matrix convolution, as scipy.signal.convolve2d.",
      .types = all_sample_types(),
      .parameters = {{"kernel", &stage.kernel, "The weights.", Need::required},
                     {"mode", &stage.mode,
                      "The output's size: the input's, every overlap, or whole overlaps only."},
                     dtype_parameter(stage.dtype),
                     border_parameter(stage.border),
                     on_parameter(stage.on)},
      .check = [] {},
      .lower = [&stage](Lowering& lowering) { lower(stage, lowering); },
  };
}

}  // namespace pixlane::ops
