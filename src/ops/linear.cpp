#include "ops/linear.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/tables.hpp"

namespace pixlane::ops {
namespace {

/// Weights typed with three decimals, such as nine of 0.111, still count as summing to 1.
constexpr double smoothing_tolerance = 2e-3;

/// The kernel that passes on the sample at (x, y) of the window.
std::vector<double> impulse(const primitives::Window& window, int x, int y) {
  std::vector<double> weights(static_cast<std::size_t>(window.width) * window.height);
  weights[y * window.width + x] = 1;
  return weights;
}

}  // namespace

ValueId weighted_by_alpha(Lowering& lowering, const Part& part, SampleType type,
                          primitives::Unpremultiply finish, FunctionRef<ValueId(ValueId)> smooth) {
  Graph& graph = lowering.graph();
  finish.opaque = static_cast<float>(lowering.full_scale());
  Shape shape = part.shape;
  shape.type = SampleType::f32;
  const ValueId smoothed =
      smooth(graph.add_image(primitives::Premultiply{finish.opaque}, {part.value}, shape));
  shape = graph.shape(smoothed);
  shape.type = type;
  return graph.add_image(finish, {smoothed}, shape);
}

ValueId correlate(Lowering& lowering, const Part& part, const Correlation& correlation) {
  Graph& graph = lowering.graph();
  primitives::Window window = correlation.window;
  window.fill = part.zero;
  const Shape shape{part.shape.width + correlation.growth.x,
                    part.shape.height + correlation.growth.y, part.shape.channels,
                    correlation.type.value_or(part.shape.type)};
  require(shape.width > 0 && shape.height > 0, "the {}x{} kernel does not fit the {}x{} frame",
          window.width, window.height, part.shape.width, part.shape.height);
  const bool same_type = shape.type == part.shape.type;
  const primitives::Levels levels = same_type ? part.levels : primitives::levels_of(shape.type);
  const auto dense = [&](ValueId input, std::span<const double> weights, double delta,
                         SampleType type) {
    return graph.add_image(
        primitives::make_dense(window, weights, delta, graph.shape(input).type, type, levels),
        {input}, {shape.width, shape.height, shape.channels, type});
  };

  std::vector<double> weights(correlation.weights.begin(), correlation.weights.end());
  if (shape == part.shape && correlation.delta == 0 &&
      weights == impulse(window, window.anchor_x, window.anchor_y)) {
    return part.value;
  }
  const double gain = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (!part.alpha) {
    // In YUV the gain acts on the distance from black, or from no colour.
    const double offset = same_type ? part.zero * (1 - gain) : 0;
    return dense(part.value, weights, correlation.delta + offset, shape.type);
  }

  if (std::abs(gain - 1) <= smoothing_tolerance &&
      *std::min_element(weights.begin(), weights.end()) >= 0) {
    for (double& weight : weights) weight /= gain;
    return weighted_by_alpha(
        lowering, part, shape.type,
        {.delta = static_cast<float>(correlation.delta), .levels = levels},
        [&](ValueId weighted) { return dense(weighted, weights, 0, SampleType::f32); });
  }
  // Sharpening and edge kernels would ruin opacity, so it only follows the frame's geometry.
  const ValueId opacity =
      shape == part.shape
          ? part.value
          : dense(part.value,
                  correlation.growth == 0 ? impulse(window, window.anchor_x, window.anchor_y)
                                          : impulse(window, window.width / 2, window.height / 2),
                  0, shape.type);
  const int last = shape.channels - 1;
  return lowering.with_channel(dense(part.value, weights, correlation.delta, shape.type), last,
                               opacity, last);
}

}  // namespace pixlane::ops
