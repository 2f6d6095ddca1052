// The scalar rules that the contracts in primitives.hpp refer to.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <type_traits>

#include "primitives/primitives.hpp"

namespace pixlane::primitives {

/// Every value of an integer type.
constexpr Levels levels_of(SampleType type) {
  if (type == SampleType::s16) return {-32768, 32767};
  return {0, type == SampleType::u8 ? 255 : 65535};
}

template <class T>
T store_as(float value, Levels levels) {
  if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else {
    const float number = std::isnan(value) ? 0.0F : value;
    return static_cast<T>(std::nearbyint(
        std::clamp(number, static_cast<float>(levels.lowest), static_cast<float>(levels.highest))));
  }
}

/// sum / 2^shift with ties to even is (sum + addend + ((sum >> shift) & odd_mask)) >> shift.
struct EvenRounding {
  int shift;
  std::int32_t addend;
  std::int32_t odd_mask;

  constexpr explicit EvenRounding(int bits)
      : shift(bits), addend(bits > 0 ? (1 << (bits - 1)) - 1 : 0), odd_mask(bits > 0 ? 1 : 0) {}

  constexpr std::int32_t operator()(std::int32_t sum) const {
    return (sum + addend + ((sum >> shift) & odd_mask)) >> shift;
  }
};

/// a * b / 2^15 with ties up, as one instruction on x86 and Arm.
constexpr std::int16_t multiply_q15(int a, int b) {
  return static_cast<std::int16_t>((a * b + (1 << 14)) >> 15);
}

/// A cubic in the squared distance gives the weight's 16th root.
constexpr std::int16_t range_weight(const RangeCurve& curve, int distance) {
  const int scaled = std::min<int>(distance, curve.limit) * curve.scale;
  const int square = multiply_q15(scaled, scaled);
  int value = 0;
  for (const int coefficient : curve.coefficients)
    value = multiply_q15(value, square) + coefficient;
  for (int i = 0; i < RangeCurve::squarings; ++i) value = multiply_q15(value, value);
  return static_cast<std::int16_t>(value);
}

/// 2^f for |f| <= 0.5, highest power first. The relative error is under 3e-7.
inline constexpr std::array<float, 6> exp2_coefficients{
    0.00132647273F, 0.00967151299F, 0.0555073358F, 0.240222424F, 0.693147004F, 1.0F};

/// Adding this to a small float rounds it to an integer, which its low bits then hold.
inline constexpr float rounding_magic = 12582912.0F;

/// 2^t for |t| under 126, from operations that give the same bits on every device.
inline float exp2_polynomial(float t) {
  const float shifted = t + rounding_magic;
  const float fraction = t - (shifted - rounding_magic);
  float power = exp2_coefficients[0];
  for (std::size_t i = 1; i < exp2_coefficients.size(); ++i) {
    power = std::fma(power, fraction, exp2_coefficients[i]);
  }
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(power) +
                              (std::bit_cast<std::uint32_t>(shifted) << 23));
}

/// One tile's clipped counts up to and including each bin, for a ClaheTables with groups.
inline void grouped_running_counts(const ClaheTables& tables, const std::uint32_t* counts,
                                   float* running) {
  const int bins = tables.grid.levels.count();
  const std::uint64_t limit = tables.limit != 0 ? tables.limit : UINT32_MAX;
  const auto total_from = [&](int first) {
    return std::accumulate(counts + first, counts + std::min(first + tables.group, bins),
                           std::uint64_t{0});
  };
  std::uint64_t excess = 0;
  for (int first = 0; first < bins; first += tables.group) {
    excess += total_from(first) - std::min(total_from(first), limit);
  }
  std::uint64_t kept_before = 0;
  for (int first = 0; first < bins; first += tables.group) {
    const std::uint64_t total = total_from(first);
    std::uint64_t within = 0;
    for (int bin = first; bin < std::min(first + tables.group, bins); ++bin) {
      within += counts[bin];
      const std::uint64_t kept = total > limit ? within * limit / total : within;
      const std::uint64_t spread = excess * (bin + 1) / bins;
      running[bin] = static_cast<float>(kept_before + kept + spread);
    }
    kept_before += std::min(total, limit);
  }
}

/// Where a coordinate falls between the centres of two CLAHE tiles.
struct TilePosition {
  int first;
  int second;
  float weight;  ///< Of the second; the first has 1 - weight.
};

inline TilePosition tile_position(int coordinate, float inverse_tile_size, int tiles) {
  const float position = static_cast<float>(coordinate) * inverse_tile_size - 0.5F;
  const float whole = std::floor(position);
  const int index = static_cast<int>(whole);
  return {std::max(index, 0), std::min(index + 1, tiles - 1), position - whole};
}

}  // namespace pixlane::primitives
