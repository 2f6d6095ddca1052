// One row of the kernel is a banded matrix that takes a window of input bytes to 16 output bytes.
// A warp's A operand is 16 such windows, 16 bytes apart, so one product covers 256 bytes of a row.
// The band's columns are ordered so that each lane ends with four neighbouring outputs.
#include "backends/cuda/kernels/tensor.cuh"

namespace pixlane::cuda::dense_tensor {
namespace {

/// The sums of one row, for outputs 0 and 1 of each four and for outputs 2 and 3.
struct Sums {
  int4 first;
  int4 second;

  template <class Change>
  __device__ void change_each(Change change) {
    first = {change(first.x), change(first.y), change(first.z), change(first.w)};
    second = {change(second.x), change(second.y), change(second.z), change(second.w)};
  }
};

/// Adds the products of 32 bytes of the windows, or of just 16, with every row of the kernel.
template <int bytes>
FUNCTION void add_step(const TunedArgs& p, u32 address, const uint4*& band,
                       Sums (&sums)[rows_at_once]) {
  constexpr Bytes weights = Bytes::signed_bytes;
  uint4 windows[rows_at_once];
  UNROLL for (int row = 1; row < rows_at_once; ++row, address += p.tiling.pitch) {
    windows[row] = load_matrices(address);
  }
  const auto add_kernel_row = [&](int phase) {
    // The windows form a ring, so that no register moves when they slide down a row.
    windows[phase] = load_matrices(address);
    const uint4 b = __ldg(band);
    address += p.tiling.pitch;
    band += warp_lanes;
    UNROLL for (int row = 0; row < rows_at_once; ++row) {
      const uint4& a = windows[(phase + 1 + row) % rows_at_once];
      if constexpr (bytes == 32) {
        multiply_32<weights>(sums[row].first, a, b.x, b.y);
        multiply_32<weights>(sums[row].second, a, b.z, b.w);
      } else {
        multiply_16<weights>(sums[row].first, {a.x, a.y}, b.x);
        multiply_16<weights>(sums[row].second, {a.x, a.y}, b.z);
      }
    }
  };
  int left = p.args.window.height;
#pragma unroll 1
  for (; left >= rows_at_once; left -= rows_at_once) {
    UNROLL for (int phase = 0; phase < rows_at_once; ++phase) add_kernel_row(phase);
  }
  UNROLL for (int phase = 0; phase < rows_at_once - 1; ++phase) {
    if (phase >= left) break;
    add_kernel_row(phase);
  }
}

/// The sums of `rows_at_once` rows, plus `start`. The weights' high bytes, if any, go first.
FUNCTION void sum_rows(const TunedArgs& p, u32 address, int start, Sums (&sums)[rows_at_once]) {
  const uint4* band = reinterpret_cast<const uint4*>(p.weights) + lane_index();
  UNROLL for (Sums& row : sums) row = {};
#pragma unroll 1
  for (int byte = p.tiling.weight_bytes; byte > 0; --byte) {
    if (byte == 1) {
      UNROLL for (Sums& row : sums) {
        row.change_each([&](int high) { return static_cast<int>(256U * high + start); });
      }
    }
    int offset = 0;
#pragma unroll 1
    for (; offset + 32 <= p.tiling.span; offset += 32)
      add_step<32>(p, address + offset, band, sums);
    if (offset < p.tiling.span) add_step<16>(p, address + offset, band, sums);
  }
}

/// Rounds, packs and writes the sums of the rows from `y`, of which `rows` are wanted.
FUNCTION void store_rows(const TunedArgs& p, Sums (&sums)[rows_at_once], int left, int y,
                         int rows) {
  const int shift = p.args.shift;
  const int odd_mask = shift > 0 ? 1 : 0;
  u32 words[rows_at_once][2];
  UNROLL for (int row = 0; row < rows_at_once; ++row) {
    Sums& s = sums[row];
    s.change_each([&](int sum) { return (sum + ((sum >> shift) & odd_mask)) >> shift; });
    words[row][0] = pack_saturated(s.first.x, s.first.y, s.second.x, s.second.y);
    words[row][1] = pack_saturated(s.first.z, s.first.w, s.second.z, s.second.w);
  }
  const Plane out = output_of(p);
  const int x = left + 4 * lane_index();
  const auto store_all = [&](auto store) {
    u8* to = row_of(out, y);
    UNROLL for (int row = 0; row < rows_at_once; ++row, to += out.stride) {
      if (row >= rows) break;
      store(to, x, words[row][0]);
      store(to, x + tile_width / 2, words[row][1]);
    }
  };
  const int row_bytes = out.width * out.channels;
  const bool aligned = rows_aligned(out, 4);
  if (aligned && left + tile_width <= row_bytes && p.args.lowest == 0 && p.args.highest == 255) {
    store_all([](u8* row, int at, u32 word) { *reinterpret_cast<u32*>(row + at) = word; });
  } else {
    store_all([&](u8* row, int at, u32 word) {
      word = __vminu4(__vmaxu4(word, 0x01010101U * p.args.lowest), 0x01010101U * p.args.highest);
      store_word(row, at, row_bytes, aligned, word);
    });
  }
}

// Six blocks leave each thread 80 registers. With fewer it spills, which costs half its speed.
__global__ __launch_bounds__(threads, 6) void filter(const __grid_constant__ TunedArgs p) {
  extern __shared__ __align__(16) u8 pixels[];
  const Tile tile = tile_at(p, blockIdx.x);
  await_earlier_kernels();
  load_byte_tile(p, pixels, tile.left, tile_width, tile.top, tile.rows);

  // Adding just under a half first moves the parity only where it cannot change the result.
  const int start = p.args.bias + (p.args.shift > 0 ? (1 << (p.args.shift - 1)) - 1 : 0);
  const u32 window = shared_address(pixels) + 16 * (lane_index() % 16 + lane_index() / 16);
  for (int first = warp_index() * rows_at_once; first < tile.rows;
       first += threads / warp_lanes * rows_at_once) {
    Sums sums[rows_at_once];
    sum_rows(p, window + first * p.tiling.pitch, start, sums);
    store_rows(p, sums, tile.left, tile.top + first, tile.rows - first);
  }
}

}  // namespace

KernelAddress kernel() { return reinterpret_cast<KernelAddress>(filter); }

}  // namespace pixlane::cuda::dense_tensor
