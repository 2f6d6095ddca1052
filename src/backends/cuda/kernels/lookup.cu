// Tables for u8 go to shared memory. Those for u16 are too large, and are read through the cache.
#include "backends/cuda/kernels/patches.cuh"

namespace pixlane::cuda::patches {
namespace {

template <int size>
using Unsigned = std::conditional_t<size == 1, u8, std::conditional_t<size == 2, u16, u32>>;

template <int in, int out>
__global__ __launch_bounds__(threads) void lookup(const __grid_constant__ TunedArgs p) {
  constexpr int widest = in > out ? in : out;
  constexpr int run = patches::run<widest>;
  const Place place = thread_place<widest>(p);
  const int columns = p.args.count;
  await_earlier_kernels();
  ThreadPatch<in, widest> values;
  values.load(input_of(p), place);

  const auto* table = reinterpret_cast<const Unsigned<out>*>(input_of(p, 1).data);
  if constexpr (in == 1) {
    __shared__ u32 copy[256 * out];
    for (int i = LOCAL_ID; i < 256 / 4 * out * columns; i += threads) {
      copy[i] = reinterpret_cast<const u32*>(table)[i];
    }
    __syncthreads();
    table = reinterpret_cast<const Unsigned<out>*>(copy);
  }

  ThreadPatch<out, widest> found;
  if (columns == 1) {
    found.fill([&](int i) { return table[values.at(i)]; });
  } else {
    int column[run] = {place.x % columns};
    UNROLL for (int i = 1; i < run; ++i) {
      column[i] = column[i - 1] + 1 == columns ? 0 : column[i - 1] + 1;
    }
    found.fill([&](int i) { return table[values.at(i) * columns + column[i % run]]; });
  }
  found.store(output_of(p), place);
}

/// A warp's row of colours passes through shared memory, so that each store is one unbroken span.
template <int in>
__global__ __launch_bounds__(threads) void palette(const __grid_constant__ TunedArgs p) {
  constexpr int run = patches::run<in>;
  using Piece = Patch<1, run, 1>;
  __shared__ __align__(16) u32 staged[rows<in>][threads * 3 * run / 4];
  const Place place = thread_place<in>(p);
  const u32* colors = reinterpret_cast<const u32*>(p.weights);
  if constexpr (in == 1) {
    __shared__ u32 copy[256];
    static_assert(threads == 256);
    copy[LOCAL_ID] = colors[LOCAL_ID];
    colors = copy;
  }
  await_earlier_kernels();
  ThreadPatch<in, in> values;
  values.load(input_of(p), place);
  if constexpr (in == 1) __syncthreads();

  UNROLL for (int quad = 0; quad < values.count / 4; ++quad) {
    u32 color[4];
    UNROLL for (int i = 0; i < 4; ++i) color[i] = colors[values.at(4 * quad + i)];
    u32* const words = staged[4 * quad / run] + 3 * (LOCAL_ID * run + 4 * quad % run) / 4;
    words[0] = __byte_perm(color[0], color[1], 0x4210);
    words[1] = __byte_perm(color[1], color[2], 0x5421);
    words[2] = __byte_perm(color[2], color[3], 0x6542);
  }
  __syncwarp();

  const int left = 3 * (place.x - lane_index() * run);
  UNROLL for (int i = 0; i < 3 * rows<in>; ++i) {
    const int row = i / 3;
    const int index = i % 3 * warp_lanes + lane_index();
    const u32* const words = staged[row] + (3 * warp_lanes * warp_index() + index) * (run / 4);
    Piece piece;
    UNROLL for (int k = 0; k < run / 4; ++k) piece.words[k] = words[k];
    piece.store(output_of(p), {left + index * run, place.y + row, place.rows - row});
  }
}

template <int in>
KernelAddress lookup_from(int out) {
  return reinterpret_cast<KernelAddress>(out == 1   ? lookup<in, 1>
                                         : out == 2 ? lookup<in, 2>
                                                    : lookup<in, 4>);
}

}  // namespace

KernelAddress lookup_kernel(int input_bytes, int output_bytes) {
  return input_bytes == 1 ? lookup_from<1>(output_bytes) : lookup_from<2>(output_bytes);
}

KernelAddress palette_kernel(int input_bytes) {
  return reinterpret_cast<KernelAddress>(input_bytes == 1 ? palette<1> : palette<2>);
}

}  // namespace pixlane::cuda::patches
