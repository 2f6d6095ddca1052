// The sobel and laplacian stages, which are both made of binomial taps.
#include "core/fail.hpp"
#include "ops/definition.hpp"
#include "ops/linear.hpp"

namespace pixlane::ops {
namespace {

constexpr int max_derivative_ksize = 31;

/// `size` taps: the product of `order` differences (-1 1), and sums (1 1) for the rest.
std::vector<double> binomial_taps(int size, int order) {
  std::vector<double> taps{1};
  for (int factor = 0; factor + 1 < size; ++factor) {
    const double sign = factor < order ? -1 : 1;
    taps.push_back(0);
    for (int i = factor + 1; i >= 0; --i) taps[i] = sign * taps[i] + (i > 0 ? taps[i - 1] : 0);
  }
  return taps;
}

void check_derivative_ksize(int ksize) {
  require(ksize >= 1 && ksize <= max_derivative_ksize && ksize % 2 == 1,
          "ksize must be odd, 1 to {}, not {}", max_derivative_ksize, ksize);
}

std::vector<double> sobel_taps(std::string_view name, int order, int ksize) {
  require(order >= 0, "{} must not be negative, but is {}", name, order);
  if (ksize == Sobel::scharr) return order == 0 ? std::vector{3.0, 10.0, 3.0} : binomial_taps(3, 1);
  check_derivative_ksize(ksize);
  const int size = ksize == 1 && order > 0 ? 3 : ksize;
  require(order < size, "{} is {}; with ksize={} the limit is {}", name, order, ksize, size - 1);
  return binomial_taps(size, order);
}

/// Completes `filter` with what the two stages share.
template <class Derivative>
SeparableCorrelation scaled(SeparableCorrelation filter, const Derivative& stage) {
  check_fits_f32("scale", stage.scale);
  check_fits_f32("delta", stage.delta);
  for (double& weight : filter.finish.weights) weight *= stage.scale;
  filter.delta = stage.delta;
  filter.type = stage.dtype;
  filter.border = stage.border;
  return filter;
}

SeparableCorrelation factors_of(const Sobel& stage) {
  require(stage.dx != 0 || stage.dy != 0, "give dx or dy");
  require(stage.ksize != Sobel::scharr || std::int64_t{stage.dx} + stage.dy == 1,
          "Scharr's kernel (ksize=-1) takes dx=1 or dy=1, not dx={} and dy={}", stage.dx, stage.dy);
  return scaled({sobel_taps("dx", stage.dx, stage.ksize), sobel_taps("dy", stage.dy, stage.ksize)},
                stage);
}

/// The sum of two second-order Sobel kernels is not separable, but it is the one of size 3 after
/// binomial smoothing, which is.
SeparableCorrelation factors_of(const Laplacian& stage) {
  check_derivative_ksize(stage.ksize);
  if (stage.ksize == 1) return scaled({{1}, {1}, {3, 3, {0, 1, 0, 1, -4, 1, 0, 1, 0}}}, stage);
  const std::vector<double> smoothing = binomial_taps(stage.ksize - 2, 0);
  return scaled({smoothing, smoothing, {3, 3, {2, 0, 2, 0, -8, 0, 2, 0, 2}}}, stage);
}

template <class Derivative>
Definition define_derivative(Derivative& stage, std::string_view name, std::string_view summary,
                             std::vector<Parameter> parameters) {
  parameters.insert(parameters.end(), {{"scale", &stage.scale, "Multiplies the derivative."},
                                       delta_parameter(stage.delta),
                                       dtype_parameter(stage.dtype),
                                       border_parameter(stage.border),
                                       on_parameter(stage.on)});
  return {
      .name = name,
      .summary = summary,
      .types = all_sample_types(),
      .parameters = std::move(parameters),
      .check = [&stage] { factors_of(stage); },
      .lower =
          [&stage](Lowering& lowering) { correlate_planes(lowering, stage.on, factors_of(stage)); },
  };
}

}  // namespace

Definition define(Sobel& stage) {
  return define_derivative(
      stage, "sobel",
      "A smoothed derivative, as cv::Sobel. Give dx, dy or both. A signed dtype keeps negative "
      "slopes.",
      {{"dx", &stage.dx, "The derivative's order across."},
       {"dy", &stage.dy, "The derivative's order down."},
       {"ksize", &stage.ksize,
        "The window's size, odd and up to 31; 1 does not smooth, and -1 is Scharr's 3x3."}});
}

Definition define(Laplacian& stage) {
  return define_derivative(
      stage, "laplacian",
      "The sum of the second derivatives, as cv::Laplacian. A signed dtype keeps negative values.",
      {{"ksize", &stage.ksize,
        "The window's size, odd and up to 31; 1 takes the four nearest neighbours."}});
}

}  // namespace pixlane::ops
