// FloatBilateral. A warp takes a row, and a thread several pixels that lie a warp's width apart, so
// that a tap's weight and address are fetched once for all of them.
#include "backends/cuda/kernels/planar.cuh"

namespace pixlane::cuda::planar {
namespace {

FUNCTION float exp2_approximate(float t) {
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(t));
  return power;
}

template <int channels, bool alpha>
class Pixels {
 public:
  __device__ Pixels(const TunedArgs& p, const u8* centres) : p_(p) {
    UNROLL for (int i = 0; i < count; ++i) {
      UNROLL for (int c = 0; c < channels; ++c) centres_[i][c] = cell(centres, i, c);
    }
  }

  template <bool approximate>
  __device__ __forceinline__ void add(const u8* taps, float space) {
    UNROLL for (int i = 0; i < count; ++i) {
      float difference[colors];
      UNROLL for (int c = 0; c < colors; ++c) difference[c] = cell(taps, i, c) - centres_[i][c];
      float distance = fabsf(difference[0]);
      UNROLL for (int c = 1; c < colors; ++c) distance += fabsf(difference[c]);
      const float scaled = distance * p_.args.scale;
      const float exponent = fmaf(-scaled, scaled, space);
      float weight = approximate ? exp2_approximate(exponent) : exp2_polynomial(exponent);
      if constexpr (alpha) weight *= cell(taps, i, colors);
      const bool counts = exponent > MIN_EXPONENT;
      UNROLL for (int c = 0; c < colors; ++c) {
        const float sum = fmaf(weight, difference[c], sums_[i][c]);
        sums_[i][c] = counts ? sum : sums_[i][c];
      }
      const float total = totals_[i] + weight;
      totals_[i] = counts ? total : totals_[i];
    }
  }

  __device__ void keep(u8* results) const {
    UNROLL for (int i = 0; i < count; ++i) {
      UNROLL for (int c = 0; c < channels; ++c) {
        const bool moves = c < colors && totals_[i] != 0;
        *reinterpret_cast<float*>(results + offset(i, c)) =
            moves ? centres_[i][c] + sums_[i][c] / totals_[i] : centres_[i][c];
      }
    }
  }

 private:
  static constexpr int count = bilateral_tile_width(channels) / warp_lanes;
  static constexpr int colors = channels - (alpha ? 1 : 0);

  __device__ int offset(int index, int channel) const {
    return channel * p_.tiling.plane_pitch + 4 * warp_lanes * index;
  }
  __device__ float cell(const u8* first, int index, int channel) const {
    return *reinterpret_cast<const float*>(first + offset(index, channel));
  }

  const TunedArgs& p_;
  float centres_[count][channels];
  float sums_[count][channels] = {};
  float totals_[count] = {};
};

/// For each row of the window, the weights hold how many taps it has, and then their `space`.
template <int channels, bool alpha>
__global__ __launch_bounds__(most_threads, 4) void bilateral(const __grid_constant__ TunedArgs p) {
  extern __shared__ __align__(16) u8 shared[];
  const Memory memory(p, shared);
  const int radius = p.args.window.anchor_x;
  const u8* const middle =
      memory.planes + 4 * (padding_taps(2 * radius + 1) + radius + lane_index());
  walk_windows(p, memory, warp_index(), [&](RingRow rows) {
    Pixels<channels, alpha> pixels(p, middle + rows.place_below(radius));
    const auto add_window = [&](auto approximate) {
      const auto* space = reinterpret_cast<const float*>(p.weights);
#pragma unroll 1
      for (int j = 0; j < p.args.window.height; ++j) {
        const int taps = __float_as_int(__ldg(space++));
        const u8* tap = middle + rows.take() - 4 * (taps / 2);
#pragma unroll 2
        for (const float* end = space + taps; space != end; tap += 4) {
          pixels.template add<approximate.value>(tap, __ldg(space++));
        }
      }
    };
    if (!alpha && p.tiling.approximates) {
      add_window(std::true_type{});
    } else {
      add_window(std::false_type{});
    }
    pixels.keep(memory.results + warp_index() * p.tiling.planes_pitch + 4 * lane_index());
  });
}

}  // namespace

KernelAddress bilateral_kernel(int channels, bool alpha) {
  if (alpha)
    return reinterpret_cast<KernelAddress>(channels == 2 ? bilateral<2, true> : bilateral<4, true>);
  return reinterpret_cast<KernelAddress>(channels == 1   ? bilateral<1, false>
                                         : channels == 2 ? bilateral<2, false>
                                         : channels == 3 ? bilateral<3, false>
                                                         : bilateral<4, false>);
}

}  // namespace pixlane::cuda::planar
