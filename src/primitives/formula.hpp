// The scalar rules of Formula and Percentiles.
#pragma once

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>

#include "primitives/arithmetic.hpp"

namespace pixlane::primitives {

inline std::uint32_t in_millionths(double percent) {
  return static_cast<std::uint32_t>(std::lround(percent * 1e4));
}

/// Of the `total` samples in rising order, the nearest to a percentile.
constexpr std::uint64_t percentile_rank(std::uint64_t total, std::uint32_t millionths) {
  const std::uint64_t last = std::max<std::uint64_t>(total, 1) - 1;
  return last / 1000000 * millionths + (last % 1000000 * millionths + 500000) / 1000000;
}

/// Rises as the number does. NaN and the infinities have the highest key.
inline std::uint32_t float_key(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  if (!std::isfinite(value)) return UINT32_MAX;
  return (bits >> 31) != 0 ? ~bits : bits | 0x80000000U;
}

inline float float_of_key(std::uint32_t key) {
  return std::bit_cast<float>((key >> 31) != 0 ? key & 0x7FFFFFFFU : ~key);
}

/// log2(m) / s as a polynomial in s * s, where s = (m - 1) / (m + 1); highest power first.
inline constexpr std::array<float, 5> log2_coefficients{0.3205989F, 0.412198583F, 0.577078016F,
                                                        0.961796694F, 2.88539008F};
/// The bits of the square root of a half, from which mantissas are counted.
inline constexpr std::int32_t least_mantissa_bits = 0x3F3504F3;
/// 2 to the power of this and of its negative are normal numbers.
inline constexpr float most_exponent = 125;

/// value^exponent, from operations that give the same bits on every device. It is 0 for a value
/// under FLT_MIN, and leaves NaN and +infinity as they are.
inline float power_polynomial(float value, float exponent) {
  if (value < FLT_MIN) return 0;
  if (!(value <= FLT_MAX)) return value;
  const std::int32_t bits = std::bit_cast<std::int32_t>(value);
  const std::int32_t octave = (bits - least_mantissa_bits) >> 23;
  const auto mantissa = std::bit_cast<float>(bits - octave * (1 << 23));
  const float s = (mantissa - 1) / (mantissa + 1);
  float series = log2_coefficients[0];
  for (std::size_t i = 1; i < log2_coefficients.size(); ++i)
    series = std::fma(series, s * s, log2_coefficients[i]);
  const float logarithm = std::fma(series, s, static_cast<float>(octave));
  return exp2_polynomial(std::clamp(exponent * logarithm, -most_exponent, most_exponent));
}

/// Equal limits make a threshold.
inline float stretch_gain(const Formula::Step& step, const float* limits) {
  return (step.a[1] - step.a[0]) / std::max(limits[1] - limits[0], 1e-30F);
}

/// `limits` are the values of the step's table, if it has one.
inline float apply_step(const Formula::Step& step, float v, float w, int channel,
                        const float* limits) {
  using enum Formula::Op;
  const auto& a = step.a;
  switch (step.op) {
    case scale:
      return std::fma(v, a[channel], step.b[channel]);
    case mix:
      return std::fma(w, a[1], std::fma(v, a[0], a[2]));
    case multiply:
      return v * w * a[0];
    case divide:
      return w == 0 && a[1] != 0 ? 0 : v * a[0] / w;
    case threshold:
      if (v > a[0]) return step.b[1] != 0 ? v : a[1];
      return step.b[2] != 0 ? v : a[2];
    case round:
      return std::nearbyint(std::clamp(std::isnan(v) ? 0 : v, a[0], a[1])) + 0.0F;  // Never -0.
    case power:
      return power_polynomial(v, a[0]);
    case stretch:
      return std::clamp(std::fma(v - limits[0], stretch_gain(step, limits), a[0]), a[0], a[1]);
    case key_high:
      return static_cast<float>(float_key(v) >> 16);
    case key_low:
      break;
  }
  const std::uint32_t first = static_cast<std::uint32_t>(limits[a[0] != 0 ? 1 : 0]) << 16;
  return static_cast<float>(std::min(std::max(float_key(v), first) - first, 65535U));
}

}  // namespace pixlane::primitives
