// The SIMD loops of WindowMedian. They keep to the rules in linear/loops.hpp.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "backends/cpu/linear/loops.hpp"

namespace pixlane::cpu::median {

/// The windows of a few output rows.
struct MedianRows {
  static constexpr int max_rows = 8;
  static constexpr int max_side = 5;

  int rows = 0;  ///< Even.
  int channels = 1;
  /// The bytes from each sample to the one that the loop prefetches when it gets there.
  std::ptrdiff_t input_lead = 0;
  std::ptrdiff_t output_lead = 0;
  std::array<const std::byte*, max_rows + max_side - 1> taps{};  ///< Each row's first.
  std::array<std::byte*, max_rows> out{};
};

struct MedianLoops {
  /// Makes `count` samples, or one vector if that is more.
  using Medians = void (*)(const MedianRows& rows, int count);

  std::int64_t target;

  Medians (*medians)(SampleType type, int side);
};

/// The loops of the current SIMD target, or null where there is none.
const MedianLoops* median_loops();

}  // namespace pixlane::cpu::median
