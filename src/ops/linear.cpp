#include "ops/linear.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/fail.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/tables.hpp"

namespace pixlane::ops {
namespace {

using primitives::Window;

/// Weights typed with three decimals, such as nine of 0.111, still count as summing to 1.
constexpr double smoothing_tolerance = 2e-3;

/// Up to here, one pass in fixed point is faster on u8 than two in f32.
constexpr int max_fixed_dense_taps = 25;

int resolve_anchor(std::string_view name, int anchor, int size) {
  require(anchor >= -1 && anchor < size, "{} must lie in the kernel, 0 to {}, not {}", name,
          size - 1, anchor);
  return anchor == -1 ? size / 2 : anchor;
}

double sum_of(std::span<const double> weights) {
  return std::accumulate(weights.begin(), weights.end(), 0.0);
}

bool has_one_sign(std::span<const double> weights) {
  const auto [least, most] = std::minmax_element(weights.begin(), weights.end());
  return *least >= 0 || *most <= 0;
}

/// The kernel that passes on the sample at (x, y) of the window.
std::vector<double> impulse(const Window& window, int x, int y) {
  std::vector<double> weights(static_cast<std::size_t>(window.width) * window.height);
  weights[y * window.width + x] = 1;
  return weights;
}

/// One use of a kernel: (sum of weight * sample) / divisor + delta.
struct Pass {
  ValueId input = 0;
  Shape shape;
  primitives::Levels levels;
  double delta = 0;
  double divisor = 1;
};

ValueId add_dense(Graph& graph, const Window& window, std::vector<double> weights,
                  const Pass& pass) {
  for (double& weight : weights) weight /= pass.divisor;
  return graph.add_image(
      primitives::make_dense(window, weights, pass.delta, graph.shape(pass.input).type,
                             pass.shape.type, pass.levels),
      {pass.input}, pass.shape);
}

/// All that the rules for alpha and YUV need to know about a kernel.
struct LinearFilter {
  Shape shape;
  double delta = 0;
  double gain = 1;
  bool one_sign = false;
  FunctionRef<ValueId(const Pass&)> apply;
  /// Brings samples to the pass's size and type, and otherwise leaves them alone.
  FunctionRef<ValueId(const Pass&)> carry;
};

ValueId filter_part(Lowering& lowering, const Part& part, const LinearFilter& filter) {
  const Shape& shape = filter.shape;
  const bool same_type = shape.type == part.shape.type;
  const primitives::Levels levels = same_type ? part.levels : primitives::levels_of(shape.type);
  if (!part.alpha) {
    // In YUV the gain acts on the distance from black, or from no colour.
    const double offset = same_type ? part.zero * (1 - filter.gain) : 0;
    return filter.apply({part.value, shape, levels, filter.delta + offset});
  }
  if (filter.one_sign && std::abs(filter.gain - 1) <= smoothing_tolerance) {
    const Shape floats{shape.width, shape.height, shape.channels, SampleType::f32};
    return weighted_by_alpha(lowering, part, shape.type,
                             {.delta = static_cast<float>(filter.delta), .levels = levels},
                             [&](ValueId weighted) {
                               return filter.apply({weighted, floats, levels, 0, filter.gain});
                             });
  }
  // Sharpening and edge kernels would ruin opacity, so it only follows the frame's geometry.
  const ValueId opacity =
      shape == part.shape ? part.value : filter.carry({part.value, shape, levels});
  const int last = shape.channels - 1;
  return lowering.with_channel(filter.apply({part.value, shape, levels, filter.delta}), last,
                               opacity, last);
}

/// The one matrix that does the work of the taps and the finish.
std::vector<double> multiplied_out(const SeparableCorrelation& filter, const Window& whole) {
  std::vector<double> weights(static_cast<std::size_t>(whole.width) * whole.height);
  const Kernel& finish = filter.finish;
  for (int index = 0; index < std::ssize(finish.weights); ++index) {
    double* corner = &weights[index / finish.width * whole.width + index % finish.width];
    for (int y = 0; y < std::ssize(filter.y_taps); ++y) {
      for (int x = 0; x < std::ssize(filter.x_taps); ++x) {
        corner[y * whole.width + x] += finish.weights[index] * filter.y_taps[y] * filter.x_taps[x];
      }
    }
  }
  return weights;
}

/// The taps make sums for every place that the finish reads, so only they meet the border.
ValueId add_separable(Graph& graph, const SeparableCorrelation& filter, Window window, Pass pass) {
  const Kernel& finish = filter.finish;
  window.width -= finish.width - 1;
  window.height -= finish.height - 1;
  const primitives::FloatSeparable taps{window,
                                        {filter.x_taps.begin(), filter.x_taps.end()},
                                        {filter.y_taps.begin(), filter.y_taps.end()},
                                        pass.levels};
  if (finish.weights == std::vector{pass.divisor} && pass.delta == 0) {
    return graph.add_image(taps, {pass.input}, pass.shape);
  }
  pass.input =
      graph.add_image(taps, {pass.input},
                      {pass.shape.width + finish.width - 1, pass.shape.height + finish.height - 1,
                       pass.shape.channels, SampleType::f32});
  return add_dense(graph, {finish.width, finish.height, 0, 0, Border::replicate}, finish.weights,
                   pass);
}

}  // namespace

Window anchored_window(Pair<int> size, Pair<int> anchor, Border border) {
  return {size.x, size.y, resolve_anchor("anchor_x", anchor.x, size.x),
          resolve_anchor("anchor_y", anchor.y, size.y), border};
}

void check_fits_f32(std::string_view name, double value) {
  require(std::abs(value) <= std::numeric_limits<float>::max(), "{} must fit f32, but is {}", name,
          value);
}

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
  Window window = correlation.window;
  window.fill = part.zero;
  const Shape shape{part.shape.width + correlation.growth.x,
                    part.shape.height + correlation.growth.y, part.shape.channels,
                    correlation.type.value_or(part.shape.type)};
  require(shape.width > 0 && shape.height > 0, "the {}x{} kernel does not fit the {}x{} frame",
          window.width, window.height, part.shape.width, part.shape.height);
  const std::vector<double> weights(correlation.weights.begin(), correlation.weights.end());
  if (shape == part.shape && correlation.delta == 0 &&
      weights == impulse(window, window.anchor_x, window.anchor_y)) {
    return part.value;
  }
  const auto apply = [&](const Pass& pass) { return add_dense(graph, window, weights, pass); };
  const auto carry = [&](const Pass& pass) {
    return add_dense(graph, window,
                     correlation.growth == 0 ? impulse(window, window.anchor_x, window.anchor_y)
                                             : impulse(window, window.width / 2, window.height / 2),
                     pass);
  };
  return filter_part(
      lowering, part,
      {shape, correlation.delta, sum_of(weights), has_one_sign(weights), apply, carry});
}

Window SeparableCorrelation::window() const {
  const Pair<int> size(static_cast<int>(x_taps.size()) + finish.width - 1,
                       static_cast<int>(y_taps.size()) + finish.height - 1);
  return anchored_window(size, anchor, border);
}

ValueId correlate(Lowering& lowering, const Part& part, const SeparableCorrelation& filter) {
  Graph& graph = lowering.graph();
  const Window window = filter.window();
  Shape shape = part.shape;
  shape.type = filter.type.value_or(shape.type);
  const bool suits_fixed_point = part.shape.type == SampleType::u8 && shape == part.shape &&
                                 std::int64_t{window.width} * window.height <= max_fixed_dense_taps;
  if (suits_fixed_point || (filter.x_taps.size() == 1 && filter.y_taps.size() == 1)) {
    const std::vector<double> weights = multiplied_out(filter, window);
    return correlate(lowering, part, Correlation{window, weights, filter.delta, filter.type});
  }

  const double gain = sum_of(filter.x_taps) * sum_of(filter.y_taps) * sum_of(filter.finish.weights);
  const bool one_sign = has_one_sign(filter.x_taps) && has_one_sign(filter.y_taps) &&
                        has_one_sign(filter.finish.weights);
  const auto carry = [&](const Pass& pass) { return add_dense(graph, {}, {1}, pass); };
  const auto apply = [&](Pass pass) {
    if (part.zero != 0 && filter.border == Border::constant) {
      // FloatSeparable's constant border is 0, so black moves there and back.
      const Shape floats{shape.width, shape.height, shape.channels, SampleType::f32};
      pass.input = carry({pass.input, floats, pass.levels, -1.0 * part.zero});
      pass.delta += part.zero * gain / pass.divisor;
    }
    return add_separable(graph, filter, window, pass);
  };
  return filter_part(lowering, part, {shape, filter.delta, gain, one_sign, apply, carry});
}

void correlate_planes(Lowering& lowering, On on, const SeparableCorrelation& filter) {
  lowering.filter_planes(on, [&](const Part& part) { return correlate(lowering, part, filter); });
}

}  // namespace pixlane::ops
