// Each thread walks down a tile in shared memory. Integers are compared two to a register.
#include <type_traits>

#include "backends/cuda/kernels/tile_loader.cuh"

namespace pixlane::cuda::median {
namespace {

FUNCTION u32 lesser(u32 a, u32 b) { return __vminu2(a, b); }
FUNCTION u32 greater(u32 a, u32 b) { return __vmaxu2(a, b); }
FUNCTION float lesser(float a, float b) { return fminf(a, b); }
FUNCTION float greater(float a, float b) { return fmaxf(a, b); }

#define PIXLANE_NETWORK_FUNCTION FUNCTION
#define PIXLANE_NETWORK_UNROLL UNROLL
#include "backends/portable/median_network.inc"

/// Flipping these bits gives s16 the order of u16.
template <class T>
constexpr u32 signs = std::is_same_v<T, i16> ? 0x80008000U : 0;

/// The windows of one sample in each row of a tile. For integers, also those of the sample that
/// lies `threads` further on.
template <class T>
struct Column {
  static constexpr bool is_float = std::is_same_v<T, float>;
  using Vector = std::conditional_t<is_float, float, u32>;

  const u8* first_tap;
  int pitch;
  int channels;
  u8* out;
  i64 out_stride;
  int rows;
  bool has_second;

  FUNCTION Vector load(int row, int tap) const {
    const T* sample = reinterpret_cast<const T*>(first_tap + row * pitch) + tap * channels;
    if constexpr (is_float) {
      return fminf(*sample, __uint_as_float(0x7F800000U));  // Takes infinity over a NaN.
    } else {
      return (static_cast<u16>(sample[0]) + 65536U * static_cast<u16>(sample[threads])) ^ signs<T>;
    }
  }

  FUNCTION void store(int row, Vector medians) const {
    if (row % 2 == 1 && row >= rows) return;
    T* sample = reinterpret_cast<T*>(out + row * out_stride);
    if constexpr (is_float) {
      *sample = medians;
    } else {
      sample[0] = static_cast<T>(medians ^ signs<T>);
      if (has_second) sample[threads] = static_cast<T>((medians ^ signs<T>) >> 16);
    }
  }
};

template <class T, int side>
__global__ __launch_bounds__(threads) void medians(const __grid_constant__ TunedArgs p) {
  extern __shared__ uint4 median_tile[];
  constexpr int size = sizeof(T);
  u8* const bytes = reinterpret_cast<u8*>(median_tile);
  const Plane out = output_of(p);
  const Tile tile = tile_at(p, blockIdx.x);
  load_tile(p, tile, p.tiling.width, size, bytes);
  const int x = tile.left / size + LOCAL_ID;
  const int samples = out.width * out.channels;
  if (x >= samples) return;
  const Column<T> column{bytes + p.tiling.lead + (LOCAL_ID - side / 2 * out.channels) * size,
                         p.tiling.pitch,
                         out.channels,
                         row_of(out, tile.top) + x * size,
                         out.stride,
                         tile.rows,
                         x + threads < samples};
  find_medians<side, typename Column<T>::Vector>(column, tile.rows);
}

template <class T>
KernelAddress kernel_for(int side) {
  return reinterpret_cast<KernelAddress>(side == 3 ? medians<T, 3> : medians<T, 5>);
}

}  // namespace

KernelAddress kernel(int type, int side) {
  if (type == type_u8) return kernel_for<u8>(side);
  if (type == type_u16) return kernel_for<u16>(side);
  return type == type_s16 ? kernel_for<i16>(side) : kernel_for<float>(side);
}

}  // namespace pixlane::cuda::median
