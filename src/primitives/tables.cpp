#include "primitives/tables.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <optional>

#include "primitives/arithmetic.hpp"

namespace pixlane::primitives {
namespace {

/// Rounds each of `exact` so that the total is the rounded total. A flat area then gains no error,
/// and elsewhere the error grows with the local contrast, not with the brightness.
std::vector<double> round_keeping_sum(const std::vector<double>& exact) {
  std::vector<double> rounded(exact.size());
  double shortfall = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    rounded[i] = std::nearbyint(exact[i]);
    shortfall += exact[i] - rounded[i];
  }
  const double step = shortfall < 0 ? -1 : 1;
  const auto changes = static_cast<std::ptrdiff_t>(std::nearbyint(std::abs(shortfall)));
  const auto rank = [&](std::size_t i) { return std::pair(step * (rounded[i] - exact[i]), i); };
  std::vector<std::size_t> order(exact.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::nth_element(order.begin(), order.begin() + changes, order.end(),
                   [&](std::size_t a, std::size_t b) { return rank(a) < rank(b); });
  for (std::ptrdiff_t i = 0; i < changes; ++i) rounded[order[i]] += step;
  return rounded;
}

/// The most fractional bits at which the weights and every sum fit, or -1.
int largest_shift(std::span<const double> weights, double delta) {
  double peak = 0;
  double total = 0;
  for (const double weight : weights) {
    peak = std::max(peak, std::abs(weight));
    total += std::abs(weight);
  }
  const double rounding_room = 255.0 * static_cast<double>(weights.size()) + 1;
  for (int shift = 30; shift >= 0; --shift) {
    const double largest_sum = std::ldexp(255 * total + std::abs(delta) + 1, shift) + rounding_room;
    if (std::ldexp(peak, shift) <= FixedDense::max_weight &&
        largest_sum <= std::numeric_limits<std::int32_t>::max()) {
      return shift;
    }
  }
  return -1;
}

std::optional<FixedDense> make_fixed_dense(const Window& window, std::span<const double> weights,
                                           double delta, Levels levels) {
  const int shift = largest_shift(weights, delta);
  if (shift < 0) return std::nullopt;
  std::vector<double> exact;
  for (const double weight : weights) exact.push_back(std::ldexp(weight, shift));
  const std::vector<double> rounded = round_keeping_sum(exact);
  const double bias = std::nearbyint(std::ldexp(delta, shift));
  double over = 0;
  double under = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    (rounded[i] > exact[i] ? over : under) += std::abs(rounded[i] - exact[i]);
  }
  const double worst = 255 * std::max(over, under) + std::abs(bias - std::ldexp(delta, shift));
  if (std::ldexp(worst, -shift) >= 0.5) return std::nullopt;

  // Dropping the powers of two that all share changes no result, and small weights are faster.
  auto bits = static_cast<std::uint32_t>(static_cast<std::int32_t>(bias));
  for (const double weight : rounded) bits |= static_cast<std::uint32_t>(static_cast<int>(weight));
  const int spare = std::min(shift, std::countr_zero(bits));
  FixedDense dense{window, {}, static_cast<std::int32_t>(bias) >> spare, shift - spare, levels};
  for (const double weight : rounded) {
    dense.weights.push_back(static_cast<std::int16_t>(static_cast<int>(weight) >> spare));
  }
  return dense;
}

/// `weigh(squared distance)` inside the disc and `outside` elsewhere, row by row.
template <class T, class Weigh>
std::vector<T> disc(int radius, T outside, Weigh weigh) {
  std::vector<T> taps;
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      taps.push_back(x * x + y * y <= radius * radius ? weigh(x * x + y * y) : outside);
    }
  }
  return taps;
}

std::int16_t gaussian_q15(double squared_distance, double sigma) {
  return static_cast<std::int16_t>(
      std::nearbyint(32767 * std::exp(-squared_distance / (2 * sigma * sigma))));
}

/// None if `sigma` is so small (under about 1.1) that the coefficients do not fit.
std::optional<RangeCurve> make_range_curve(double sigma, int largest_distance) {
  constexpr double sigmas_to_zero = 4.72;  // From there on a Gaussian rounds to 0 in 15 bits.
  // Close to exp(-u) up to u = 0.7, fitted for the least change to a filtered sample.
  constexpr std::array cubic{-0.13082, 0.48969, -0.99910};
  const double limit = std::min<double>(std::ceil(sigmas_to_zero * sigma), largest_distance);
  const double scale = std::floor(32767 / limit);
  const double full_scale = 32768 / (scale * sigma);  // In sigmas.
  const double u = std::ldexp(full_scale * full_scale / 2, -RangeCurve::squarings);
  if (u >= 1) return std::nullopt;
  RangeCurve curve{
      static_cast<std::int16_t>(limit), static_cast<std::int16_t>(scale), {0, 0, 0, 32767}};
  double power = 32768;
  for (int i = 2; i >= 0; --i) {
    power *= u;
    curve.coefficients[i] = static_cast<std::int16_t>(std::nearbyint(cubic[i] * power));
  }
  return curve;
}

/// Floats in rising order as consecutive integers, and back.
std::int64_t float_rank(float value) {
  const std::int64_t magnitude = std::bit_cast<std::int32_t>(std::abs(value));
  return value < 0 ? -magnitude : magnitude;
}

float float_at_rank(std::int64_t rank) {
  const auto magnitude = std::bit_cast<float>(static_cast<std::int32_t>(std::abs(rank)));
  return rank < 0 ? -magnitude : magnitude;
}

}  // namespace

std::vector<double> gaussian_weights(int size, double sigma) {
  static const std::vector<std::vector<double>> small_kernels{{256},
                                                              {64, 128, 64},
                                                              {16, 64, 96, 64, 16},
                                                              {8, 28, 56, 72, 56, 28, 8},
                                                              {4, 13, 30, 51, 60, 51, 30, 13, 4}};
  std::vector<double> weights;
  if (sigma <= 0 && size <= 9) {
    weights = small_kernels[size / 2];
  } else {
    if (sigma <= 0) sigma = 0.15 * size + 0.35;
    for (int offset = -(size / 2); offset <= size / 2; ++offset) {
      const double distance = offset / sigma;
      weights.push_back(std::exp(-0.5 * distance * distance));
    }
  }
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return weights;
}

std::vector<std::uint32_t> quantize_symmetric(std::span<const double> weights, int bits) {
  std::vector<std::uint32_t> taps(weights.size());
  std::uint32_t centre = 1U << bits;
  double carried = 0;
  for (std::size_t i = 0; i < weights.size() / 2; ++i) {
    const double exact = std::ldexp(weights[i], bits) + carried;
    const double rounded = std::max(0.0, std::nearbyint(exact));
    carried = exact - rounded;
    taps[i] = taps[taps.size() - 1 - i] = static_cast<std::uint32_t>(rounded);
    centre -= 2 * taps[i];
  }
  taps[taps.size() / 2] = centre;
  return taps;
}

Primitive make_dense(const Window& window, std::span<const double> weights, double delta,
                     SampleType from, SampleType to, Levels levels) {
  if (from == SampleType::u8 && to == SampleType::u8) {
    if (auto fixed = make_fixed_dense(window, weights, delta, levels)) return std::move(*fixed);
  }
  return FloatDense{window, {weights.begin(), weights.end()}, static_cast<float>(delta), levels};
}

Primitive make_bilateral(const BilateralSpec& spec, const Shape& shape) {
  const int side = 2 * spec.radius + 1;
  const Window window{side, side, spec.radius, spec.radius, spec.border, spec.fill};
  const std::optional<RangeCurve> curve = make_range_curve(spec.sigma_color, 255 * shape.channels);
  if (shape.type == SampleType::u8 && !spec.alpha && spec.radius <= FixedBilateral::max_radius &&
      curve) {
    FixedBilateral fixed{window, *curve, {}, {}};
    for (int distance = 0; distance <= 255 * shape.channels; ++distance) {
      fixed.range.push_back(range_weight(*curve, distance));
    }
    fixed.space = disc<std::int16_t>(
        spec.radius, 0, [&](int squared) { return gaussian_q15(squared, spec.sigma_space); });
    return fixed;
  }
  constexpr double half_log2e = std::numbers::log2e / 2;
  const auto log_weight = [&](int squared) {
    return static_cast<float>(-half_log2e * squared / (spec.sigma_space * spec.sigma_space));
  };
  return FloatBilateral{window, static_cast<float>(std::sqrt(half_log2e) / spec.sigma_color),
                        disc(spec.radius, -std::numeric_limits<float>::infinity(), log_weight),
                        spec.alpha, shape.type == SampleType::f32 && !spec.reproducible};
}

EqualBins::EqualBins(int bins, float low, float high)
    : bins_(bins), low_(low), high_(high), scale_(bins / (static_cast<double>(high) - low)) {}

int EqualBins::slot(float value) const {
  if (value < low_) return 0;
  if (value >= high_) return bins_ + 1;
  const double bin = std::floor(value * scale_ - scale_ * low_);
  return 1 + static_cast<int>(std::clamp(bin, 0.0, bins_ - 1.0));
}

std::vector<float> EqualBins::edges() const {
  std::vector<float> edges;
  for (int wanted = 1; wanted <= bins_ + 1; ++wanted) {
    const auto reaches = [&](std::int64_t rank) { return slot(float_at_rank(rank)) >= wanted; };
    // The edge is almost always within a float or two of its ideal place.
    const std::int64_t guess = float_rank(static_cast<float>(low_ + (wanted - 1) / scale_));
    std::int64_t below = reaches(guess - 2) ? float_rank(low_) - 1 : guess - 2;
    std::int64_t above = reaches(guess + 1) ? guess + 1 : float_rank(high_);
    while (above - below > 1) {
      const std::int64_t middle = below + (above - below) / 2;
      (reaches(middle) ? above : below) = middle;
    }
    edges.push_back(float_at_rank(above));
  }
  return edges;
}

}  // namespace pixlane::primitives
