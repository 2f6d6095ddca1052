// One row of the kernel is a banded matrix that takes a window of input bytes to 16 output bytes.
// A warp's A operand is 16 such windows, 16 bytes apart, so one product covers 256 bytes of a row.
// The band's columns are ordered so that each lane ends with four neighbouring outputs.
#include "backends/cuda/kernels/tensor.cuh"

namespace pixlane::cuda::dense_tensor {
namespace {

/// For outputs 0 and 1 of each four, and for outputs 2 and 3.
struct Sums {
  int4 first;
  int4 second;

  __device__ void add(uint4 windows, uint4 band) {
    multiply_32<Bytes::signed_bytes>(first, windows, band.x, band.y);
    multiply_32<Bytes::signed_bytes>(second, windows, band.z, band.w);
  }
};

FUNCTION Sums filled_sums(int value) {
  return {{value, value, value, value}, {value, value, value, value}};
}

template <bool split>
FUNCTION void accumulate(const TunedArgs& p, u32 address, Sums (&low)[rows_at_once],
                         Sums (&high)[rows_at_once]) {
  const uint4* band = reinterpret_cast<const uint4*>(p.weights) + lane_index();
  for (int step = 0; step < p.tiling.steps; ++step, address += 32) {
    uint4 windows[rows_at_once];
    u32 next = address;
    UNROLL for (int row = 1; row < rows_at_once; ++row, next += p.tiling.pitch) {
      windows[row] = load_matrices(next);
    }
#pragma unroll rows_at_once
    for (int j = 0; j < p.args.window.height; ++j, next += p.tiling.pitch) {
      UNROLL for (int row = 1; row < rows_at_once; ++row) windows[row - 1] = windows[row];
      windows[rows_at_once - 1] = load_matrices(next);
      const uint4 low_band = __ldg(band);
      band += warp_lanes;
      UNROLL for (int row = 0; row < rows_at_once; ++row) low[row].add(windows[row], low_band);
      if constexpr (split) {
        const uint4 high_band = __ldg(band);
        band += warp_lanes;
        UNROLL for (int row = 0; row < rows_at_once; ++row) high[row].add(windows[row], high_band);
      }
    }
  }
}

template <bool split>
__global__ __launch_bounds__(threads) void filter(const __grid_constant__ TunedArgs p) {
  extern __shared__ __align__(16) u8 pixels[];
  const Tile tile = tile_at(p, blockIdx.x);
  load_byte_tile(p, pixels, tile.left, tile_width, tile.top, tile.rows);

  const Plane out = output_of(p);
  const int row_bytes = out.width * out.channels;
  const bool aligned = rows_aligned(out, 4);
  const bool clamps = p.args.lowest > 0 || p.args.highest < 255;
  const int shift = p.args.shift;
  const int odd_mask = shift > 0 ? 1 : 0;
  // Adding just under a half first moves the parity only where it cannot change the result.
  const int start = p.args.bias + (shift > 0 ? (1 << (shift - 1)) - 1 : 0);
  const auto rounded = [&](int low, int high) {
    const int sum = split ? static_cast<int>(256U * high + low) : low;
    return (sum + ((sum >> shift) & odd_mask)) >> shift;
  };
  const auto store = [&](int x, int y, u32 word) {
    if (clamps)
      word = __vminu4(__vmaxu4(word, 0x01010101U * p.args.lowest), 0x01010101U * p.args.highest);
    store_word(row_of(out, y), x, row_bytes, aligned, word);
  };

  const int lane = lane_index();
  const u32 window = shared_address(pixels) + 16 * (lane % 16 + lane / 16);
  for (int first = warp_index() * rows_at_once; first < tile.rows;
       first += threads / warp_lanes * rows_at_once) {
    Sums low[rows_at_once];
    Sums high[rows_at_once];
    UNROLL for (int row = 0; row < rows_at_once; ++row) {
      low[row] = filled_sums(start);
      high[row] = filled_sums(0);
    }
    accumulate<split>(p, window + first * p.tiling.pitch, low, high);
    UNROLL for (int row = 0; row < rows_at_once; ++row) {
      if (first + row >= tile.rows) break;
      const Sums& l = low[row];
      const Sums& h = high[row];
      const int x = tile.left + 4 * lane;
      store(x, tile.top + first + row,
            pack_saturated(rounded(l.first.x, h.first.x), rounded(l.first.y, h.first.y),
                           rounded(l.second.x, h.second.x), rounded(l.second.y, h.second.y)));
      store(x + tile_width / 2, tile.top + first + row,
            pack_saturated(rounded(l.first.z, h.first.z), rounded(l.first.w, h.first.w),
                           rounded(l.second.z, h.second.z), rounded(l.second.w, h.second.w)));
    }
  }
}

}  // namespace

KernelAddress kernel(bool split) {
  return reinterpret_cast<KernelAddress>(split ? filter<true> : filter<false>);
}

}  // namespace pixlane::cuda::dense_tensor
