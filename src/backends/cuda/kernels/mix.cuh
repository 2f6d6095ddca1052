// The arithmetic of a Mix.
#pragma once

#include <type_traits>

#include "backends/cuda/kernels/tiles.cuh"

namespace pixlane::cuda {

/// A Mix's weights, as its recipe lists them.
struct Matrix {
  float weights[3][3];
  float offsets[3];

  template <int channels, class T>
  FUNCTION void apply(const LaunchArgs& args, const float* sources, T* pixel) const {
    UNROLL for (int c = 0; c < channels; ++c) {
      float sum = offsets[c];
      UNROLL for (int k = 0; k < 3; ++k) sum = fmaf(weights[c][k], sources[k], sum);
      if constexpr (std::is_same_v<T, float>) {
        pixel[c] = sum;
      } else {
        // Adding 2^23 leaves the nearest integer in the low bits, sooner than a conversion would.
        pixel[c] = static_cast<T>(
            __float_as_uint(fminf(fmaxf(sum, args.lowest), args.highest) + 8388608.0f));
      }
    }
  }
};

/// Goes through 32 bits, because conversions from narrower types take the slow pipeline.
template <class T>
FUNCTION float to_float(T sample) {
  if constexpr (std::is_same_v<T, float>) {
    return sample;
  } else {
    float value;
    asm("cvt.rn.f32.u32 %0, %1;" : "=f"(value) : "r"(static_cast<u32>(sample)));
    return value;
  }
}

}  // namespace pixlane::cuda
