#include <array>

#include "backends/cuda/kernels/tiles.cuh"

namespace pixlane::cuda {
namespace {

template <class SAMPLE, class CELL, class SUM>
struct Pass {
#define INLINE static FUNCTION
#include "backends/portable/long_pass.cl"
#undef INLINE
};

template <class Sample, class Cell, class Sum>
__global__ __launch_bounds__(group_size, sizeof(Sum) == 8 ? 3 : 4) void long_pass(
    u8* __restrict__ input0, u8*, u8*, u8*, u8* __restrict__ output, const u8* __restrict__ weights,
    const __grid_constant__ LaunchArgs args) {
  __shared__ Cell results[pass_columns * pass_pitch];
  Pass<Sample, Cell, Sum>::long_pass(INPUT(0), OUTPUT, reinterpret_cast<const Cell*>(weights),
                                     &args, results);
}

}  // namespace

KernelAddress long_pass_kernel(PassKind kind) {
  static const std::array kernels{long_pass<u8, float, float>,  long_pass<u16, float, float>,
                                  long_pass<i16, float, float>, long_pass<float, float, float>,
                                  long_pass<u16, u32, u32>,     long_pass<u32, u32, u64>};
  return reinterpret_cast<KernelAddress>(kernels[static_cast<int>(kind)]);
}

}  // namespace pixlane::cuda
